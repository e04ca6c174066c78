#include "pipeline/cgroup.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <cmath>
#include <fstream>
#include <string>

namespace rankmask {
namespace {

// The quota of one cgroup in cores, or zero. Version 2 has one file and version 1 has two.
int QuotaCores(const std::filesystem::path& group) {
  std::string quota_text;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota_text >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota_text;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  double quota = 0;
  if (!absl::SimpleAtod(quota_text, &quota) || quota <= 0 || period <= 0) return 0;
  return static_cast<int>(std::ceil(quota / period));
}

}  // namespace

std::vector<std::filesystem::path> CgroupFolders(const std::filesystem::path& membership,
                                                 const std::filesystem::path& root) {
  std::vector<std::filesystem::path> folders;
  std::ifstream lines(membership);
  for (std::string line; std::getline(lines, line);) {
    // "0::/path" in version 2, and "4:cpu,cpuacct:/path" in version 1.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    // A parent's limit binds too, and a container may see its own group as the root.
    std::filesystem::path group = std::filesystem::path(fields[2]).relative_path();
    for (bool more = true; more; group = group.parent_path()) {
      folders.push_back(root / fields[1] / group);
      more = !group.empty();
    }
  }
  return folders;
}

int CgroupCores(const std::vector<std::filesystem::path>& folders) {
  int cores = 0;
  for (const std::filesystem::path& folder : folders) {
    const int quota = QuotaCores(folder);
    if (quota > 0 && (cores == 0 || quota < cores)) cores = quota;
  }
  return cores;
}

}  // namespace rankmask
