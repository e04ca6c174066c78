#include "services/cli/drawing.h"

#include <opencv2/imgproc.hpp>

#include "pipeline/codecs/colour.h"
#include "services/cli/scoring.h"

namespace rankmask {
namespace {

const cv::Scalar kBlack(0, 0, 0);
const cv::Scalar kGrey(96, 96, 96);
const cv::Scalar kWhite(255, 255, 255);
const cv::Scalar kRed(40, 40, 255);
const cv::Scalar kBlue(255, 130, 0);
const cv::Scalar kYellow(0, 230, 255);

// Lines and letters grow with the picture.
int Stroke(const cv::Mat& picture) { return 1 + picture.rows / 540; }

}  // namespace

cv::Mat DrawOverlay(const Result& result) {
  constexpr float kOpacity = 0.45F;
  const cv::Vec3f tint = cv::Vec3d(kRed.val) * kOpacity;
  cv::Mat picture = ToBgr(result.frame.picture, result.frame.full_range);
  for (int y = 0; y < picture.rows; ++y) {
    auto* row = picture.ptr<cv::Vec3b>(y);
    result.mask.ForEachRun(y, [&](int begin, int end) {
      for (int x = begin; x < end; ++x) row[x] = cv::Vec3f(row[x]) * (1 - kOpacity) + tint;
    });
  }
  for (const Component& component : result.Boxes()) {
    cv::rectangle(picture, component.box, kYellow, Stroke(picture));
  }
  return picture;
}

cv::Mat DrawErrors(const BitMask& mask, const cv::Mat& labels) {
  const cv::Mat found = mask.ToImage();
  const cv::Mat foreground = labels > kLastUnscoredLabel;
  const cv::Mat background = labels < kFirstUnscoredLabel;
  cv::Mat picture(mask.size(), CV_8UC3, kGrey);
  picture.setTo(kBlack, background);
  picture.setTo(kRed, background & found);
  picture.setTo(kBlue, foreground);
  picture.setTo(kWhite, foreground & found);
  return picture;
}

void DrawCaption(cv::Mat& picture, const std::string& text) {
  const int stroke = Stroke(picture);
  const cv::Point corner(4 * stroke, 14 * stroke);
  for (const auto& [colour, width] : {std::pair(kBlack, 3 * stroke), std::pair(kYellow, stroke)}) {
    cv::putText(picture, text, corner, cv::FONT_HERSHEY_SIMPLEX, 0.45 * stroke, colour, width,
                cv::LINE_AA);
  }
}

}  // namespace rankmask
