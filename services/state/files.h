#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace rankmask {

// Closes its file descriptor when destroyed.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor();

  bool valid() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_;
};

// "cannot read PATH: No such file or directory", from errno.
absl::Status FileError(std::string_view verb, const std::filesystem::path& path);

// NotFound if the file is missing; OutOfRange, without reading it all, if it is over `max_bytes`.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes);

// Replaces the file with the pieces, readable by its owner alone. Whenever the process or the power
// dies, the path holds the old contents or the new.
absl::Status WriteFileAtomically(const std::filesystem::path& path,
                                 std::initializer_list<std::string_view> pieces);

// The name of what an interrupted WriteFileAtomically leaves behind holds this.
inline constexpr std::string_view kUnfinishedMark = ".unfinished-";

}  // namespace rankmask
