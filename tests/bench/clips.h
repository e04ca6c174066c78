#pragma once

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace rankmask {

// scripts/benchmark gathers the clips in one folder, each under the name that the docs give it.
inline std::string BenchClip(const std::string& name) {
  const char* folder = std::getenv("RANKMASK_BENCH_CLIPS");
  if (folder == nullptr) throw std::runtime_error("run this through scripts/benchmark");
  return std::filesystem::path(folder) / name;
}

}  // namespace rankmask
