#pragma once

#include "pipeline/scaling.h"

namespace rankmask {

// Decoders call this before they allocate: a size comes from outside, as the bytes do.
inline absl::Status CheckDecodedSize(cv::Size size) {
  return size.empty() ? absl::InvalidArgumentError("the frame has no pixels")
                      : CheckFrameSize(size);
}

}  // namespace rankmask
