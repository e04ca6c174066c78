#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/recording.h"

namespace rankmask {

// A folder with CDnet's input/ and groundtruth/, or with video.mp4 and labels.mkv, or with
// video.mp4 and a truthN.png for some frames N.
struct LabelledClip {
  std::string name;  // Its path below the root that was searched, or else the folder's own name.
  std::filesystem::path folder;
  std::filesystem::path video;
  std::filesystem::path labels;
};

// The clip at `root`, or else every clip below it, by name. Fails if there is none.
absl::StatusOr<std::vector<LabelledClip>> FindLabelledClips(const std::filesystem::path& root);

// A folder's images, by the last number in their names.
using NumberedImages = std::map<int64_t, std::filesystem::path>;
absl::StatusOr<NumberedImages> ListByNumber(const std::filesystem::path& folder);

struct LabelledFrame {
  Frame frame;
  int64_t number = 0;  // The number in its file's name, or its place in the video from 1.
  cv::Mat labels;      // CV_8UC1 at the frame's size. Empty if this frame is not scored.
};

// Reads a clip's frames, each with its labels. A temporalROI.txt limits which frames are scored.
class LabelledClipReader {
 public:
  static absl::StatusOr<LabelledClipReader> Open(const LabelledClip& clip,
                                                 const SourceOptions& options = {});

  // Nothing after the last frame. Fails where the labels and the frames do not match.
  absl::StatusOr<std::optional<LabelledFrame>> Next();

  SourceInfo info() const { return frames_->info(); }

 private:
  LabelledClipReader() = default;
  absl::Status ReadScoredRange(const std::filesystem::path& file);
  absl::StatusOr<cv::Mat> ReadLabels(int64_t number);

  std::unique_ptr<RecordingReader> frames_;
  std::vector<int64_t> frame_numbers_;  // For a folder of frames.
  std::unique_ptr<RecordingReader> label_video_;
  NumberedImages label_files_;
  int64_t first_scored_ = 0;
  int64_t last_scored_ = std::numeric_limits<int64_t>::max();
};

}  // namespace rankmask
