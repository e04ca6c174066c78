#include "services/cli/assignments.h"

#include "solvers/status_macros.h"
#include "solvers/text.h"

namespace rankmask {

absl::StatusOr<CameraOptions> OptionsFromAssignments(std::span<const std::string> assignments) {
  CameraOptions options;
  for (const std::string& assignment : assignments) {
    const size_t equals = assignment.find('=');
    // The text may be a password that lost its key, so the message leaves it out.
    if (equals == std::string::npos) {
      return absl::InvalidArgumentError("--set takes KEY=VALUE, as in solver.sensitivity=0.7");
    }
    const std::string key = Normalised(assignment.substr(0, equals));
    if (key == "source") return absl::InvalidArgumentError("give the source as an argument");
    RETURN_IF_ERROR(ApplySetting(CameraSettings(), key, assignment.substr(equals + 1), options));
  }
  RETURN_IF_ERROR(Validate(options));
  return options;
}

}  // namespace rankmask
