#pragma once

#include <absl/status/status.h>

#include <opencv2/core/types.hpp>

namespace rankmask {

// Refuses a size past the solver's limits, before anything is allocated for it.
absl::Status CheckFrameSize(cv::Size size);

}  // namespace rankmask
