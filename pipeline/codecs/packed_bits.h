#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "solvers/mask/bit_mask.h"

namespace rankmask {

// Rows from the top, each padded to whole bytes, with the first pixel in the highest bit. This is
// NumPy's packbits(mask, axis=1), and the body of a PBM file.
std::string PackBits(const BitMask& mask);

// Takes any bytes and any size safely. Padding bits are ignored.
absl::StatusOr<BitMask> UnpackBits(std::string_view bytes, cv::Size size);

}  // namespace rankmask
