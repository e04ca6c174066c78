#include "services/replicas/file_watch.h"

#include <sys/stat.h>

#include <utility>

namespace rankmask {

FileWatch::FileWatch(std::string path)
    : path_(std::move(path)), reported_(Look()), seen_(reported_) {}

bool FileWatch::HasChanged() {
  const Stamp now = Look();
  return std::exchange(seen_, now) == now && std::exchange(reported_, now) != now;
}

FileWatch::Stamp FileWatch::Look() const {
  struct stat file = {};
  if (stat(path_.c_str(), &file) != 0) return {};
  return {static_cast<int64_t>(file.st_ino), file.st_size, file.st_ctim.tv_sec,
          file.st_ctim.tv_nsec};
}

}  // namespace rankmask
