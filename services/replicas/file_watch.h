#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace rankmask {

// Notices that a file was edited or replaced. Kubernetes replaces every file of a volume when any
// of them changes, so watching the config also notices the secrets that are mounted beside it.
class FileWatch {
 public:
  explicit FileWatch(std::string path);

  // True once for each change, when the file has stayed the same since the call before: one that is
  // half written could pass for a config with fewer cameras.
  bool HasChanged();

 private:
  using Stamp = std::array<int64_t, 4>;
  Stamp Look() const;

  std::string path_;
  Stamp reported_;
  Stamp seen_;
};

}  // namespace rankmask
