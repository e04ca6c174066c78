#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "services/state/files.h"
#include "services/state/state_file.h"

namespace rankmask {

// $XDG_STATE_HOME/rankmask, or ~/.local/state/rankmask.
std::filesystem::path DefaultStateFolder();

// The files of one server, locked against any other. Safe to share between threads.
class StateFolder {
 public:
  // Makes the folder if needed. With an empty path, nothing is kept.
  static absl::StatusOr<std::unique_ptr<StateFolder>> Open(const std::filesystem::path& path);

  // Gives nothing for a missing file, and sets aside one that cannot be read.
  std::optional<std::string> Load(const StateFileKind& kind, const std::string& name);
  absl::Status Save(const StateFileKind& kind, const std::string& name, std::string_view payload);
  void Remove(const std::string& name);
  // Reports the file and renames it, so that no later Save replaces it.
  void SetAside(const std::string& name, const absl::Status& why);

  bool keeps_files() const { return !path_.empty(); }
  uint64_t write_failures() const { return write_failures_; }
  uint64_t files_set_aside() const { return files_set_aside_; }

 private:
  StateFolder(std::filesystem::path path, Descriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}
  absl::Status FinishSettingAside(const std::string& name);

  const std::filesystem::path path_;
  const Descriptor lock_;
  std::mutex mutex_;
  std::set<std::string> to_set_aside_;  // Renaming can fail, on a full disk for one.
  std::atomic<uint64_t> write_failures_ = 0;
  std::atomic<uint64_t> files_set_aside_ = 0;
};

}  // namespace rankmask
