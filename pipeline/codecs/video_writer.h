#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>

#include <opencv2/core/mat.hpp>

namespace rankmask {

// Writes a video for people to watch: H.264 in .mp4 or .mkv, or MJPEG in .avi.
class VideoWriter {
 public:
  // Fails for another extension, or if the encoder is not installed. Touches no file.
  static absl::Status Check(const std::filesystem::path& file);
  // Replaces the file. `fps` may be zero if it is unknown.
  static absl::StatusOr<std::unique_ptr<VideoWriter>> Create(const std::filesystem::path& file,
                                                             double fps);
  ~VideoWriter();

  // The first picture sets the size, padded to even sides, and others are scaled to it. The video
  // starts at zero and keeps the gaps between the `seconds`.
  absl::Status Write(const cv::Mat& bgr, double seconds);
  // Without this the file may not play.
  absl::Status Finish();

 private:
  struct State;
  VideoWriter();

  std::unique_ptr<State> state_;
};

}  // namespace rankmask
