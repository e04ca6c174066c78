#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "pipeline/codecs/video_writer.h"
#include "services/cli/labelled_clip.h"
#include "solvers/mask/bit_mask.h"

namespace rankmask {

// Shows where methods go wrong on one clip. A row is a frame, then each method's errors in it.
class ErrorReport {
 public:
  // The sheet is a PNG of the worst rows from across the clip, and the video has every row. An
  // empty path leaves either out. Files that exist are replaced.
  static absl::StatusOr<ErrorReport> Create(std::vector<std::string> methods,
                                            const std::filesystem::path& sheet,
                                            const std::filesystem::path& video, double fps);

  // `masks` has one for each method. Rows with more `wrong_pixels` are worse.
  absl::Status Add(const LabelledFrame& input, std::span<const BitMask> masks,
                   int64_t wrong_pixels);
  absl::Status Finish();

 private:
  struct Worst {
    int64_t wrong_pixels = -1;
    cv::Mat row;
  };

  cv::Mat DrawRow(const LabelledFrame& input, std::span<const BitMask> masks) const;
  Worst& CurrentStretch();

  std::vector<std::string> methods_;
  std::filesystem::path sheet_;
  std::unique_ptr<VideoWriter> video_;
  std::vector<Worst> stretches_;
  int64_t stretch_frames_ = 1;
  int64_t frames_ = 0;
};

}  // namespace rankmask
