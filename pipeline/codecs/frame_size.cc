#include "pipeline/codecs/frame_size.h"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/solver.h"

namespace rankmask {

absl::Status CheckDecodedSize(int64_t width, int64_t height) {
  if (std::min(width, height) >= 1 && std::max(width, height) <= kMaxFrameSide &&
      width * height <= kMaxFramePixels) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      fmt::format("the size is {}x{}; use 1 to {} on a side and at most {} pixels", width, height,
                  kMaxFrameSide, kMaxFramePixels));
}

}  // namespace rankmask
