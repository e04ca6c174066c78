#pragma once

#include <filesystem>
#include <vector>

namespace rankmask {

// The folders of all the cgroups whose limits bind this process.
std::vector<std::filesystem::path> CgroupFolders(
    const std::filesystem::path& membership = "/proc/self/cgroup",
    const std::filesystem::path& root = "/sys/fs/cgroup");

// Their tightest CPU quota in cores, rounded up. Zero if there is none.
int CgroupCores(const std::vector<std::filesystem::path>& folders);

}  // namespace rankmask
