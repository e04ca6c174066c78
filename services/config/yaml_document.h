#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <vector>

namespace rankmask {

// Everything here reports trouble as yaml-cpp does, with a YAML::Exception that holds the line.

struct YamlEntry {
  std::string key;
  YAML::Mark mark;
  YAML::Node value;

  int line() const { return mark.line + 1; }
  [[noreturn]] void Refuse(const std::string& message) const;
  [[noreturn]] void RefuseRepeat(const std::string& name, int first_line) const;
};

// Adds what yaml-cpp leaves to its caller: repeated keys, merge keys, further documents, and a
// limit on how far aliases may multiply the text.
class YamlDocument {
 public:
  explicit YamlDocument(const std::string& text);

  const YamlEntry& root() const { return root_; }
  // The entries of a map, or none for an empty value. `name` stands for the map in messages.
  std::vector<YamlEntry> Entries(const YamlEntry& map, const std::string& name, int depth = 0);
  // Empty for an empty value.
  std::string Scalar(const YAML::Node& node);
  // Counts text that was read through `node` against the limit.
  void Spend(const YAML::Node& node, size_t bytes);

 private:
  YamlEntry root_;
  size_t spent_ = 0;
};

}  // namespace rankmask
