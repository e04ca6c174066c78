#pragma once

#include <absl/status/status.h>

#include <cstdint>

namespace rankmask {

// Decoders call this before they allocate: a size comes from outside, as the bytes do.
absl::Status CheckDecodedSize(int64_t width, int64_t height);

}  // namespace rankmask
