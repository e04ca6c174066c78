#include "services/cli/error_report.h"

#include <opencv2/imgproc.hpp>

#include "pipeline/codecs/colour.h"
#include "pipeline/codecs/png.h"
#include "services/cli/drawing.h"
#include "services/cli/output_file.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

constexpr size_t kMostSheetRows = 8;

}  // namespace

absl::StatusOr<ErrorReport> ErrorReport::Create(std::vector<std::string> methods,
                                                const std::filesystem::path& sheet,
                                                const std::filesystem::path& video, double fps) {
  ErrorReport report;
  report.methods_ = std::move(methods);
  report.sheet_ = sheet;
  if (!sheet.empty()) RETURN_IF_ERROR(PrepareFolderFor(sheet));
  if (!video.empty()) {
    RETURN_IF_ERROR(PrepareFolderFor(video));
    ASSIGN_OR_RETURN(report.video_, VideoWriter::Create(video, fps));
  }
  return report;
}

cv::Mat ErrorReport::DrawRow(const LabelledFrame& input, std::span<const BitMask> masks) const {
  std::vector<cv::Mat> panels = {ToBgr(input.frame.picture, input.frame.full_range)};
  DrawCaption(panels.back(), "frame " + std::to_string(input.number));
  for (size_t i = 0; i < masks.size(); ++i) {
    DrawCaption(panels.emplace_back(DrawErrors(masks[i], input.labels)), methods_[i]);
  }
  cv::Mat row;
  cv::hconcat(panels, row);
  return row;
}

// The clip's length is not known ahead, so when the sheet is full its stretches merge in pairs.
ErrorReport::Worst& ErrorReport::CurrentStretch() {
  if (frames_++ % stretch_frames_ != 0) return stretches_.back();
  if (stretches_.size() == kMostSheetRows) {
    for (size_t i = 0; i < kMostSheetRows; i += 2) {
      const bool second = stretches_[i + 1].wrong_pixels > stretches_[i].wrong_pixels;
      stretches_[i / 2] = stretches_[second ? i + 1 : i];
    }
    stretches_.resize(kMostSheetRows / 2);
    stretch_frames_ *= 2;
  }
  return stretches_.emplace_back();
}

absl::Status ErrorReport::Add(const LabelledFrame& input, std::span<const BitMask> masks,
                              int64_t wrong_pixels) {
  if (!sheet_.empty()) {
    Worst& worst = CurrentStretch();
    if (wrong_pixels > worst.wrong_pixels) worst = {wrong_pixels, DrawRow(input, masks)};
  }
  return video_ ? video_->Write(DrawRow(input, masks), input.frame.seconds) : absl::OkStatus();
}

absl::Status ErrorReport::Finish() {
  if (video_) RETURN_IF_ERROR(video_->Finish());
  if (stretches_.empty()) return absl::OkStatus();
  std::vector<cv::Mat> rows;
  for (const Worst& worst : stretches_) {
    cv::resize(worst.row, rows.emplace_back(), stretches_.front().row.size());
  }
  cv::Mat sheet;
  cv::vconcat(rows, sheet);
  ASSIGN_OR_RETURN(const std::string png, EncodePng(sheet));
  return WriteFile(sheet_, png, /*overwrite=*/true);
}

}  // namespace rankmask
