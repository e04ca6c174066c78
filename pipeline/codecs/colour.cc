#include "pipeline/codecs/colour.h"

#include <libyuv/convert_argb.h>

#include <opencv2/imgproc.hpp>

namespace rankmask {

namespace {

// Video's levels: luma from 16 to 235, and chroma from 16 to 240.
constexpr double kVideoBlack = 16;
constexpr double kLumaGain = 255.0 / 219;
constexpr double kChromaGain = 255.0 / 224;

Picture Relevel(const Picture& picture, double luma_gain, double luma_offset, double chroma_gain) {
  Picture changed;
  picture.y.convertTo(changed.y, CV_8U, luma_gain, luma_offset);
  if (picture.has_colour()) {
    picture.u.convertTo(changed.u, CV_8U, chroma_gain, kNeutralChroma * (1 - chroma_gain));
    picture.v.convertTo(changed.v, CV_8U, chroma_gain, kNeutralChroma * (1 - chroma_gain));
  }
  return changed;
}

}  // namespace

Picture ToFullRange(const Picture& picture, bool full_range) {
  return full_range ? picture : Relevel(picture, kLumaGain, -kVideoBlack * kLumaGain, kChromaGain);
}

Picture ToLimitedRange(const Picture& picture) {
  return Relevel(picture, 1 / kLumaGain, kVideoBlack, 1 / kChromaGain);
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
