#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string_view>

namespace rankmask {

// The bytes that a command may take: `chosen_mb` if it is above zero, and otherwise most of what
// the machine, the container and the process's own limits leave.
double MemoryLimit(int64_t chosen_mb);

absl::Status TooBigError(std::string_view what, double needed_bytes, double limit_bytes,
                         std::string_view remedy);

}  // namespace rankmask
