#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "services/cli/batch/batch_args.h"
#include "services/cli/labelled_clip.h"
#include "solvers/batch/decompose.h"

namespace rankmask {

// The frames of a source within a range, one by one.
struct FrameFeed {
  std::function<absl::StatusOr<std::optional<LabelledFrame>>()> next;
  int64_t estimate = 0;  // Frames to come, or 0 if that is unknown.
};

// A recording without labels. Its frames are numbered from 1.
absl::StatusOr<FrameFeed> OpenFeed(const std::string& source, const FrameRange& range);
absl::StatusOr<FrameFeed> OpenFeed(const LabelledClip& clip, const FrameRange& range);

// A clip in memory, at full range and one size.
struct Clip {
  std::vector<Picture> frames;
  std::vector<int64_t> numbers;
  std::vector<double> seconds;
  std::vector<cv::Mat> labels;  // Empty where a frame has none.
};

// What solving a matrix of this many rows and columns takes, in bytes.
using MemoryNeed = std::function<double(Index, Index)>;

// Refuses a clip that cannot be solved in the memory allowed: at once if its length is known, and
// otherwise as soon as it outgrows it.
absl::StatusOr<Clip> ReadClip(const FrameFeed& feed, const BatchArgs& args, const MemoryNeed& need);

}  // namespace rankmask
