#include "services/fleet/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "pipeline/address.h"
#include "solvers/status_macros.h"

namespace rankmask {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CameraChange, values, added, removed, frozen)

namespace {

namespace fs = std::filesystem;

// With links and ".." followed, and no separator at the end. Empty on failure.
fs::path RealPath(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  // Past a missing folder, ".." is dropped without looking, which can uncover another link.
  const fs::path again = fs::weakly_canonical(real, error);
  return again.has_filename() ? again : again.parent_path();
}

absl::Status CheckInAllowedFolder(const ServerOptions& server, std::string_view key,
                                  const std::string& path) {
  const fs::path real = RealPath(path);
  for (const std::string& allowed : server.allowed_folders) {
    const fs::path folder = RealPath(allowed);
    if (!folder.empty() &&
        std::mismatch(folder.begin(), folder.end(), real.begin(), real.end()).first ==
            folder.end()) {
      return absl::OkStatus();
    }
  }
  return absl::PermissionDeniedError(fmt::format(
      "{} is a local path outside server.allowed_folders, which the API may not name", key));
}

absl::Status CheckLocalPaths(const ServerOptions& server, const SettingValues& values,
                             const CameraOptions& options) {
  for (const Setting<CameraOptions>& setting : CameraSettings()) {
    if (!values.contains(setting.key)) continue;
    const std::string value = setting.get(options);
    if (value.empty()) continue;
    if (NamesLocalFile(setting.key)) {
      RETURN_IF_ERROR(CheckInAllowedFolder(server, setting.key, value));
    } else if (setting.key == "source") {
      ASSIGN_OR_RETURN(const SourceAddress address, ParseAddress(value));
      if (address.kind != SourceKind::kRtsp && address.kind != SourceKind::kHttp &&
          address.kind != SourceKind::kDemo) {
        RETURN_IF_ERROR(CheckInAllowedFolder(server, setting.key, address.location));
      }
    }
  }
  return absl::OkStatus();
}

// "rtsp://host:554", or empty.
std::string PeerOf(const std::string& source) {
  const absl::StatusOr<SourceAddress> address = ParseAddress(source);
  if (!address.ok()) return "";
  const std::string& url = address->location;
  const size_t slashes = url.find("://");
  return slashes == std::string::npos ? "" : url.substr(0, url.find_first_of("/?", slashes + 3));
}

}  // namespace

std::string FormatChanges(const Changes& changes) { return nlohmann::json(changes).dump(2); }

absl::StatusOr<Changes> ParseChanges(std::string_view text) {
  try {
    Changes changes = nlohmann::json::parse(text).get<Changes>();
    // A name becomes part of a path.
    const auto named_well = [](const auto& entry) { return IsValidName(entry.first); };
    if (std::all_of(changes.begin(), changes.end(), named_well)) return changes;
    return absl::DataLossError("the saved camera list holds a bad name");
  } catch (const nlohmann::json::exception&) {  // Its message could quote a password.
    return absl::DataLossError("the saved camera list is not in the expected form");
  }
}

absl::StatusOr<CameraOptions> ApplyChange(const Config& config, const std::string& name,
                                          const CameraChange& change) {
  const auto listed = config.cameras.find(name);
  CameraOptions options = listed != config.cameras.end() ? listed->second : config.defaults;
  // The config's password must not follow a camera to a host of the caller's choosing.
  const auto source = change.values.find("source");
  if (source != change.values.end() && PeerOf(source->second) != PeerOf(options.source)) {
    options.input.username.clear();
    options.input.password.clear();
  }
  for (const auto& [key, text] : change.values) {
    RETURN_IF_ERROR(ApplyCameraSetting(key, text, options));
  }
  RETURN_IF_ERROR(CheckLocalPaths(config.server, change.values, options));
  return options;
}

}  // namespace rankmask
