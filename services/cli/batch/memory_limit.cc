#include "services/cli/batch/memory_limit.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <string>

#include "pipeline/cgroup.h"

namespace rankmask {
namespace {

constexpr double kMegabyte = 1e6;
constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// The number after `key` in one of the kernel's files, or its first number if `key` is empty.
double ReadNumber(const std::string& file, const std::string& key = "") {
  std::ifstream stream(file);
  for (std::string word; word != key && stream >> word;) {
  }
  double number = 0;
  return stream >> number ? number : kUnlimited;
}

double AddressSpaceLeft() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return static_cast<double>(limit.rlim_cur) - 1024 * ReadNumber("/proc/self/status", "VmSize:");
}

}  // namespace

double MemoryLimit(int64_t chosen_mb) {
  constexpr double kUsableShare = 0.85;
  if (chosen_mb > 0) return static_cast<double>(chosen_mb) * kMegabyte;
  double bytes = std::min(1024 * ReadNumber("/proc/meminfo", "MemAvailable:"), AddressSpaceLeft());
  for (const std::filesystem::path& group : CgroupFolders()) {
    bytes = std::min(
        {bytes, ReadNumber(group / "memory.max"), ReadNumber(group / "memory.limit_in_bytes")});
  }
  return kUsableShare * std::max(bytes, 0.0);
}

absl::Status TooBigError(std::string_view what, double needed_bytes, double limit_bytes,
                         std::string_view remedy) {
  return absl::ResourceExhaustedError(
      fmt::format("solving {} takes {:.0f} MB of memory, and {:.0f} MB is available; {}", what,
                  std::ceil(needed_bytes / kMegabyte), limit_bytes / kMegabyte, remedy));
}

}  // namespace rankmask
