#pragma once

#include <cmath>

#include <opencv2/core/types.hpp>

namespace rankmask {

// The size divided by the least whole number that brings it to about this many pixels.
inline cv::Size ReducedSize(cv::Size size, double most_pixels) {
  const int divisor = cvCeil(std::sqrt(size.area() / most_pixels));
  return {(size.width + divisor - 1) / divisor, (size.height + divisor - 1) / divisor};
}

}  // namespace rankmask
