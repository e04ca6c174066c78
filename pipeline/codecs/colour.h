#pragma once

#include "solvers/picture.h"

namespace rankmask {

// `full_range` is Frame's field of that name. YUV is taken to be BT.601.

// Stretches video levels to those of JPEG. A full-range picture is shared, not copied.
Picture ToFullRange(const Picture& picture, bool full_range);

// The reverse, for a full-range picture.
Picture ToLimitedRange(const Picture& picture);

// CV_8UC3.
cv::Mat ToBgr(const Picture& picture, bool full_range);

}  // namespace rankmask
