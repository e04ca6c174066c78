#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string>
#include <vector>

namespace rankmask {

struct BenchArgs {
  std::string source;  // Empty for the demo scene as 1080p H.264.
  std::vector<std::string> assignments;
  int64_t frames = 250;
  bool json = false;
};

// Measures what a camera like the source costs on one core, beside OpenCV's subtractors.
absl::Status BenchCommand(const BenchArgs& args);

}  // namespace rankmask
