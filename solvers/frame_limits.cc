#include "solvers/frame_limits.h"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/solver.h"

namespace rankmask {

absl::Status CheckFrameSize(cv::Size size) {
  if (std::max(size.width, size.height) <= kMaxFrameSide && size.area() <= kMaxFramePixels) {
    return absl::OkStatus();
  }
  return absl::OutOfRangeError(
      fmt::format("a frame of {}x{} is too large; the limits are {} pixels a side and {} in all",
                  size.width, size.height, kMaxFrameSide, kMaxFramePixels));
}

}  // namespace rankmask
