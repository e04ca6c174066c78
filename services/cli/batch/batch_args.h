#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

// The three commands that work on a whole clip. This header stays free of Eigen, for the flags'
// sake.

namespace rankmask {

// Places in the source, from 1.
struct FrameRange {
  int64_t first = 1;
  int64_t last = std::numeric_limits<int64_t>::max();
  int64_t every = 1;

  bool operator==(const FrameRange& other) const = default;
};

// What decompose and compare share.
struct BatchArgs {
  std::string surrogate;
  std::vector<std::string> assignments;
  FrameRange range;
  std::string size;
  bool colour = false;
  int mask_threshold = 25;
  int64_t max_memory_mb = 0;
  int threads = 0;
  bool overwrite = false;
};

struct DecomposeArgs {
  std::string source;
  std::string out;
  std::string solver;
  BatchArgs batch;
};

struct CompareArgs {
  std::vector<std::string> clips;
  std::vector<std::string> solvers;
  std::string out = "compare.png";
  bool json = false;
  BatchArgs batch;
};

struct BackgroundArgs {
  std::string source;
  std::string out;
  std::string frame_filter = "hrpca";
  FrameRange range;
  int threads = 0;
  bool overwrite = false;
};

absl::Status DecomposeCommand(const DecomposeArgs& args);
absl::Status CompareCommand(const CompareArgs& args);
absl::Status BackgroundCommand(const BackgroundArgs& args);

}  // namespace rankmask
