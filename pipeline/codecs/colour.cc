#include "pipeline/codecs/colour.h"

#include <libyuv/convert_argb.h>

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
  cv::Mat bgr(picture.size(), CV_8UC3);
  if (!picture.has_colour()) {
    cv::cvtColor(ToFullRange(picture, full_range).y, bgr, cv::COLOR_GRAY2BGR);
    return bgr;
  }
  // OpenCV takes neither separate planes nor odd sizes. libyuv's RGB24 is BGR in memory.
  const auto stride = [](const cv::Mat& plane) { return static_cast<int>(plane.step[0]); };
  const auto convert = full_range ? libyuv::J420ToRGB24 : libyuv::I420ToRGB24;
  convert(picture.y.data, stride(picture.y), picture.u.data, stride(picture.u), picture.v.data,
          stride(picture.v), bgr.data, stride(bgr), bgr.cols, bgr.rows);
  return bgr;
}

}  // namespace rankmask
