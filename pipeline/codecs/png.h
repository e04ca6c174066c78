#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "solvers/mask/bit_mask.h"
#include "solvers/picture.h"

namespace rankmask {

// An 8-bit grey PNG of 0 and 255. The cost follows the outlines, not the area.
std::string EncodePng(const BitMask& mask);

// Takes grey (CV_8UC1) or BGR (CV_8UC3).
absl::StatusOr<std::string> EncodePng(const cv::Mat& image);

// Takes a full-range picture. A grey one gives a grey PNG.
absl::StatusOr<std::string> EncodePng(const Picture& picture);

}  // namespace rankmask
