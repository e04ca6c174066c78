#pragma once

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace rankmask {

// What a process holds, as the kernel counts it.
struct Footprint {
  int64_t resident_bytes = 0;
  int64_t threads = 0;
  int64_t descriptors = 0;

  static Footprint Of(pid_t process) {
    const std::filesystem::path folder = "/proc/" + std::to_string(process);
    const auto entries = [&](const char* name) {
      return std::distance(std::filesystem::directory_iterator(folder / name), {});
    };
    int64_t all_pages = 0;
    int64_t resident_pages = 0;
    std::ifstream(folder / "statm") >> all_pages >> resident_pages;
    return {resident_pages * sysconf(_SC_PAGESIZE), entries("task"), entries("fd")};
  }
};

}  // namespace rankmask
