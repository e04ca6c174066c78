#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "solvers/picture.h"

namespace rankmask {

inline constexpr int kDefaultJpegQuality = 80;

// Compresses the planes as they are, with no trip through RGB. `full_range` is Frame's field of
// that name: JPEG has only the full range, so video levels are stretched on the way.
absl::StatusOr<std::string> EncodeJpeg(const Picture& picture, bool full_range,
                                       int quality = kDefaultJpegQuality);

// A view of the part of `box` that lies inside the picture. The luma is exact; at an odd corner the
// chroma is off by one pixel, which is half of its own resolution.
Picture Crop(const Picture& picture, cv::Rect box);

}  // namespace rankmask
