#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "solvers/mask/bit_mask.h"

namespace rankmask {

// An 8-bit grey PNG of 0 and 255. The cost follows the outlines, not the area.
std::string EncodePng(const BitMask& mask);

// Takes grey (CV_8UC1) or BGR (CV_8UC3). For a Picture, see ToBgr in colour.h.
absl::StatusOr<std::string> EncodePng(const cv::Mat& image);

}  // namespace rankmask
