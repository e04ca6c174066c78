#include "services/state/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

namespace rankmask {
namespace {

bool WriteAndSync(const Descriptor& file, std::initializer_list<std::string_view> pieces) {
  for (std::string_view rest : pieces) {
    while (!rest.empty()) {
      const ssize_t written = TEMP_FAILURE_RETRY(write(file.get(), rest.data(), rest.size()));
      if (written < 0) return false;
      rest.remove_prefix(written);
    }
  }
  return fsync(file.get()) == 0;
}

}  // namespace

Descriptor::~Descriptor() {
  if (valid()) close(number_);
}

absl::Status FileError(std::string_view verb, const std::filesystem::path& path) {
  const int error = errno;
  return absl::ErrnoToStatus(error, fmt::format("cannot {} {}", verb, path.string()));
}

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat about = {};
  if (!file.valid() || fstat(file.get(), &about) != 0) return FileError("read", path);

  // A pipe tells no size, so the limit is checked while reading too.
  std::string bytes;
  if (static_cast<size_t>(about.st_size) <= max_bytes) {
    bytes.reserve(about.st_size);
    std::array<char, 1 << 16> block;
    while (bytes.size() <= max_bytes) {
      const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), block.data(), block.size()));
      if (count < 0) return FileError("read", path);
      if (count == 0) return bytes;
      bytes.append(block.data(), count);
    }
  }
  return absl::OutOfRangeError(
      fmt::format("{} is too large; the limit is {} bytes", path.string(), max_bytes));
}

absl::Status WriteFileAtomically(const std::filesystem::path& path,
                                 std::initializer_list<std::string_view> pieces) {
  std::string temporary = fmt::format("{}{}XXXXXX", path.string(), kUnfinishedMark);
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file.valid()) return FileError("write", path);
  if (!WriteAndSync(file, pieces) || rename(temporary.c_str(), path.c_str()) != 0) {
    absl::Status error = FileError("write", path);
    unlink(temporary.c_str());
    return error;
  }
  // The new name survives a power cut once its folder is synced. Some file systems cannot do that,
  // and the file is in place either way.
  const Descriptor folder(open((path.parent_path() / ".").c_str(), O_DIRECTORY | O_CLOEXEC));
  if (folder.valid()) fsync(folder.get());
  return absl::OkStatus();
}

}  // namespace rankmask
