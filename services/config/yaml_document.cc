#include "services/config/yaml_document.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "services/config/config_file.h"

namespace rankmask {
namespace {

constexpr int kMaxNodes = 400'000;
constexpr int kMaxBrackets = 100'000;
constexpr int kDeepestMerge = 16;
constexpr size_t kMaxExpandedBytes = 16 * kMaxConfigBytes;
constexpr size_t kBytesForEachNode = 16;

// Sees the text before a tree is built, which takes hundreds of bytes a node.
class Census : public YAML::EventHandler {
 public:
  using Mark = YAML::Mark;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(const Mark& mark) override { Count(mark, "", false); }
  void OnDocumentEnd() override { first_ended_ = true; }
  void OnNull(const Mark& mark, Anchor) override { Count(mark, "", false); }
  void OnAlias(const Mark& mark, Anchor) override { Count(mark); }
  void OnScalar(const Mark& mark, const std::string& tag, Anchor, const std::string&) override {
    Count(mark, tag);
  }
  void OnSequenceStart(const Mark& mark, const std::string&, Anchor, Style) override {
    Count(mark);
  }
  void OnSequenceEnd() override {}
  void OnMapStart(const Mark& mark, const std::string&, Anchor, Style) override { Count(mark); }
  void OnMapEnd() override {}

  // False while the parser's own complaints are the only ones.
  bool refused() const { return refused_; }

 private:
  void Count(const Mark& mark, const std::string& tag = "", bool content = true) {
    if (first_ended_ && content) Refuse(mark, "a second document starts here; use one");
    if (tag.size() > 1 && tag.starts_with('!')) Refuse(mark, "put quotes around a value with !");
    if (++nodes_ > kMaxNodes) {
      Refuse(mark, fmt::format("too many values; the limit is {}", kMaxNodes));
    }
  }

  [[noreturn]] void Refuse(const Mark& mark, const std::string& message) {
    refused_ = true;
    throw YAML::ParserException(mark, message);
  }

  int nodes_ = 0;
  bool first_ended_ = false;
  bool refused_ = false;
};

YAML::Node Parse(const std::string& text) {
  // The scanner keeps hundreds of bytes for each open bracket before the census hears of any.
  if (std::count_if(text.begin(), text.end(), [](char c) { return c == '[' || c == '{'; }) >
      kMaxBrackets) {
    throw YAML::ParserException({}, fmt::format("too many lists; the limit is {}", kMaxBrackets));
  }
  std::istringstream stream(text);
  Census census;
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(census);) {
    }
  } catch (const YAML::ParserException& error) {
    if (census.refused()) throw;
    throw YAML::ParserException(
        error.mark, fmt::format("this is not YAML ({}); indent with spaces, and put quotes around "
                                "values that hold symbols",
                                error.msg));
  }
  return YAML::Load(text);
}

}  // namespace

void YamlEntry::Refuse(const std::string& message) const {
  throw YAML::ParserException(mark, message);
}

void YamlEntry::RefuseRepeat(const std::string& name, int first_line) const {
  Refuse(fmt::format("{} is given twice, first on line {}", name, first_line));
}

YamlDocument::YamlDocument(const std::string& text) : root_{"", {}, Parse(text)} {}

std::vector<YamlEntry> YamlDocument::Entries(const YamlEntry& map, const std::string& name,
                                             int depth) {
  if (map.value.IsNull()) return {};
  if (!map.value.IsMap()) map.Refuse(name + " needs lines of the form `key: value`");
  if (depth > kDeepestMerge) map.Refuse(name + " merges itself");

  std::vector<YamlEntry> entries;
  std::vector<YamlEntry> merges;
  std::map<std::string, int> lines;
  for (const auto& pair : map.value) {
    const YamlEntry entry = {Scalar(pair.first), pair.first.Mark(), pair.second};
    if (const auto [first, added] = lines.emplace(entry.key, entry.line()); !added) {
      entry.RefuseRepeat(fmt::format("{} in {}", ShownName(entry.key), name), first->second);
    }
    if (entry.key != "<<") {
      entries.push_back(entry);
    } else if (entry.value.IsSequence()) {
      for (const YAML::Node& item : entry.value) merges.push_back({entry.key, entry.mark, item});
    } else {
      merges.push_back(entry);
    }
  }
  for (const YamlEntry& merge : merges) {
    Spend(merge.value, 0);
    for (const YamlEntry& entry : Entries(merge, name, depth + 1)) {
      if (lines.emplace(entry.key, entry.line()).second) entries.push_back(entry);
    }
  }
  return entries;
}

std::string YamlDocument::Scalar(const YAML::Node& node) {
  if (!node.IsScalar() && !node.IsNull()) {
    throw YAML::ParserException(node.Mark(), "a plain value belongs here");
  }
  Spend(node, node.Scalar().size());
  return node.Scalar();
}

void YamlDocument::Spend(const YAML::Node& node, size_t bytes) {
  spent_ += bytes + kBytesForEachNode;
  if (spent_ > kMaxExpandedBytes) {
    throw YAML::ParserException(
        node.Mark(), fmt::format("aliases expand past the limit of {} bytes", kMaxExpandedBytes));
  }
}

}  // namespace rankmask
