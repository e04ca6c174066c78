#include "services/cli/batch/contact_sheet.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>

#include "pipeline/codecs/colour.h"
#include "services/cli/drawing.h"

namespace rankmask {
namespace {

constexpr int kCellWidth = 240;
constexpr int kGap = 2;

}  // namespace

void ContactSheet::StartBand(cv::Size frame) {
  cell_ = {kCellWidth, std::clamp(kCellWidth * frame.height / frame.width, 32, 2 * kCellWidth)};
  bands_.emplace_back();
}

void ContactSheet::Add(const std::string& caption, const Picture& picture, const cv::Mat& mask) {
  cv::Mat column(2 * (cell_.height + kGap), cell_.width + kGap, CV_8UC3, cv::Scalar::all(128));
  cv::Mat above = column(cv::Rect({0, 0}, cell_));
  cv::resize(ToBgr(picture, true), above, cell_, 0, 0, cv::INTER_AREA);
  DrawCaption(above, caption);
  if (!mask.empty()) {
    cv::resize(ToBgr({mask, {}, {}}, true), column(cv::Rect({0, cell_.height + kGap}, cell_)),
               cell_, 0, 0, cv::INTER_AREA);
  }
  bands_.back().push_back(column);
}

cv::Mat ContactSheet::Draw() const {
  std::vector<cv::Mat> rows;
  for (const std::vector<cv::Mat>& band : bands_) cv::hconcat(band, rows.emplace_back());
  cv::Mat sheet;
  cv::vconcat(rows, sheet);
  return sheet;
}

}  // namespace rankmask
