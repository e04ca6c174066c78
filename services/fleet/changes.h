#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>
#include <string_view>

#include "services/config/config.h"

namespace rankmask {

using SettingValues = std::map<std::string, std::string>;

// What the API has done to one camera. It lies over the config.
struct CameraChange {
  SettingValues values;
  bool added = false;    // The camera runs whether or not the config has it.
  bool removed = false;  // It does not run although the config has it.
  bool frozen = false;

  bool operator==(const CameraChange& other) const = default;
};

using Changes = std::map<std::string, CameraChange>;

// JSON, for kChangesFile.
std::string FormatChanges(const Changes& changes);
absl::StatusOr<Changes> ParseChanges(std::string_view text);

// The camera's options with the change applied. PermissionDenied if the change names a file outside
// the allowed folders.
absl::StatusOr<CameraOptions> ApplyChange(const Config& config, const std::string& name,
                                          const CameraChange& change);

}  // namespace rankmask
