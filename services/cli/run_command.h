#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string>
#include <vector>

namespace rankmask {

// An empty path asks for nothing.
struct RunArgs {
  std::string source;
  std::vector<std::string> assignments;
  int threads = 0;     // Zero for the cores available.
  int64_t frames = 0;  // Zero for all.
  std::string load_model;

  std::string masks;
  std::string boxes;
  std::string events;
  std::string overlay;
  std::string save_model;
  bool overwrite = false;
};

// Processes every frame of a recording and prints a summary. SIGINT and SIGTERM end it early, with
// its outputs complete up to that frame.
absl::Status RunCommand(const RunArgs& args);

}  // namespace rankmask
