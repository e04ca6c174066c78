#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>

#include "pipeline/camera_options.h"

namespace rankmask {

// The default options with each KEY=VALUE of --set applied in turn, validated.
absl::StatusOr<CameraOptions> OptionsFromAssignments(std::span<const std::string> assignments);

}  // namespace rankmask
