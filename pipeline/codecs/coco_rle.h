#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "solvers/mask/bit_mask.h"

namespace rankmask {

// The `counts` string of a COCO mask: the lengths of alternating runs of background and foreground,
// down each column in turn. The cost follows the outlines, plus one pass over the words.
std::string EncodeCocoRle(const BitMask& mask);

// Takes any bytes and any size safely.
absl::StatusOr<BitMask> DecodeCocoRle(std::string_view counts, cv::Size size);

}  // namespace rankmask
