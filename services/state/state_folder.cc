#include "services/state/state_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>

namespace rankmask {
namespace {

namespace fs = std::filesystem;

void RemoveUnfinishedFiles(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().find(kUnfinishedMark) != std::string::npos) {
      fs::remove(entry.path(), ignored);
    }
  }
}

}  // namespace

fs::path DefaultStateFolder() {
  const char* state_home = std::getenv("XDG_STATE_HOME");
  if (state_home != nullptr && state_home[0] == '/') return fs::path(state_home) / "rankmask";
  const char* home = std::getenv("HOME");
  return home != nullptr ? fs::path(home) / ".local/state/rankmask" : "/var/lib/rankmask";
}

absl::StatusOr<std::unique_ptr<StateFolder>> StateFolder::Open(const fs::path& path) {
  if (path.empty()) return std::unique_ptr<StateFolder>(new StateFolder({}, Descriptor(-1)));

  std::error_code error;
  if (fs::create_directories(path, error)) fs::permissions(path, fs::perms::owner_all, error);
  if (error) {
    return absl::FailedPreconditionError(
        fmt::format("cannot make the state folder {}: {}; choose another with --state-dir",
                    path.string(), error.message()));
  }
  // Locking the folder itself takes no space on a full disk, and the lock dies with the process.
  Descriptor lock(open(path.c_str(), O_DIRECTORY | O_CLOEXEC));
  if (!lock.valid()) return FileError("open the state folder", path);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return FileError("lock the state folder", path);
    return absl::FailedPreconditionError(fmt::format(
        "the state folder {} is in use by another rankmask server; give this one its own with "
        "--state-dir DIR, or --state-dir none",
        path.string()));
  }
  RemoveUnfinishedFiles(path);
  return std::unique_ptr<StateFolder>(new StateFolder(path, std::move(lock)));
}

std::optional<std::string> StateFolder::Load(const StateFileKind& kind, const std::string& name) {
  if (!keeps_files()) return std::nullopt;
  absl::StatusOr<std::string> payload = LoadStateFile(kind, path_ / name);
  if (payload.ok()) return *std::move(payload);
  if (!absl::IsNotFound(payload.status())) SetAside(name, payload.status());
  return std::nullopt;
}

absl::Status StateFolder::Save(const StateFileKind& kind, const std::string& name,
                               std::string_view payload) {
  if (!keeps_files()) return absl::OkStatus();
  absl::Status status = FinishSettingAside(name);
  if (status.ok()) status = SaveStateFile(kind, path_ / name, payload);
  if (!status.ok()) ++write_failures_;
  return status;
}

void StateFolder::Remove(const std::string& name) {
  std::error_code ignored;
  if (keeps_files() && FinishSettingAside(name).ok()) fs::remove(path_ / name, ignored);
}

void StateFolder::SetAside(const std::string& name, const absl::Status& why) {
  spdlog::error("{}", std::string(why.message()));
  ++files_set_aside_;
  {
    const std::lock_guard lock(mutex_);
    to_set_aside_.insert(name);
  }
  FinishSettingAside(name).IgnoreError();  // The next Save tries again, and reports.
}

absl::Status StateFolder::FinishSettingAside(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (!to_set_aside_.contains(name)) return absl::OkStatus();
  fs::path target;
  std::error_code ignored;
  for (int number = 1; target.empty() || fs::exists(target, ignored); ++number) {
    target = path_ / fmt::format("{}.set-aside-{}", name, number);
  }
  if (rename((path_ / name).c_str(), target.c_str()) == 0) {
    spdlog::error("{} is set aside as {}", name, target.string());
  } else if (errno != ENOENT) {
    return FileError("set aside", path_ / name);
  }
  to_set_aside_.erase(name);
  return absl::OkStatus();
}

}  // namespace rankmask
