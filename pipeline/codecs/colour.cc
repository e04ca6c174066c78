#include "pipeline/codecs/colour.h"

#include <array>

#include <opencv2/imgproc.hpp>

namespace rankmask {

Picture ToFullRange(const Picture& picture, bool full_range) {
  if (full_range) return picture;
  constexpr double kVideoBlack = 16;
  constexpr double kLumaGain = 255.0 / 219;
  constexpr double kChromaGain = 255.0 / 224;
  constexpr double kChromaOffset = kNeutralChroma * (1 - kChromaGain);
  Picture stretched;
  picture.y.convertTo(stretched.y, CV_8U, kLumaGain, -kVideoBlack * kLumaGain);
  if (picture.has_colour()) {
    picture.u.convertTo(stretched.u, CV_8U, kChromaGain, kChromaOffset);
    picture.v.convertTo(stretched.v, CV_8U, kChromaGain, kChromaOffset);
  }
  return stretched;
}

cv::Mat ToBgr(const Picture& picture, bool full_range) {
  const Picture source = ToFullRange(picture, full_range);
  cv::Mat bgr;
  if (!source.has_colour()) {
    cv::cvtColor(source.y, bgr, cv::COLOR_GRAY2BGR);
    return bgr;
  }
  const auto at_luma_size = [&](const cv::Mat& chroma) {
    cv::Mat doubled;
    cv::resize(chroma, doubled, {}, 2, 2, cv::INTER_NEAREST);
    return doubled(cv::Rect({}, source.size()));
  };
  const std::array planes = {source.y, at_luma_size(source.v), at_luma_size(source.u)};
  cv::merge(planes.data(), planes.size(), bgr);
  cv::cvtColor(bgr, bgr, cv::COLOR_YCrCb2BGR);
  return bgr;
}

}  // namespace rankmask
