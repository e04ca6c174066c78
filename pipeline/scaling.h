#pragma once

#include "solvers/frame_limits.h"
#include "solvers/mask/bit_mask.h"
#include "solvers/picture.h"

namespace rankmask {

// The largest size of the same shape within the caps, never above `size`. Zero is no cap.
cv::Size FitWithin(cv::Size size, int max_width, int max_height);

// With an area filter. Reuses the planes of `to` when they have the right size.
void ScalePicture(const Picture& from, cv::Size size, Picture& to);

// At the size that FitWithin gives. A picture that already fits is shared, not copied.
Picture ShrunkToFit(const Picture& picture, int max_width, int max_height);

// Each pixel of `to` takes the value of the pixel of `from` under its centre.
void EnlargeMask(const BitMask& from, cv::Size size, BitMask& to);

// The picture made by applying `change` to each plane.
template <typename Change>
Picture MapPlanes(const Picture& picture, Change change) {
  if (!picture.has_colour()) return {change(picture.y), {}, {}};
  return {change(picture.y), change(picture.u), change(picture.v)};
}

}  // namespace rankmask
