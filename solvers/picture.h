#pragma once

#include <cstdint>

#include <opencv2/core/mat.hpp>

namespace rankmask {

// An 8-bit planar YUV 4:2:0 picture. The planes are CV_8UC1 headers with any stride, so they can
// point straight into a decoder's buffer. A grey picture leaves `u` and `v` empty.
struct Picture {
  cv::Mat y;
  cv::Mat u;
  cv::Mat v;

  // A picture that owns its planes. Their contents are undefined.
  static Picture Allocate(cv::Size size, bool colour);

  cv::Size size() const { return y.size(); }
  bool has_colour() const { return !u.empty(); }
  Picture Clone() const { return {y.clone(), u.clone(), v.clone()}; }
};

// The chroma value of a pixel without colour.
inline constexpr uint8_t kNeutralChroma = 128;

// Chroma planes round odd sizes up.
inline cv::Size ChromaSize(cv::Size luma) { return {(luma.width + 1) / 2, (luma.height + 1) / 2}; }

inline Picture Picture::Allocate(cv::Size size, bool colour) {
  if (!colour) return {cv::Mat(size, CV_8UC1), {}, {}};
  return {cv::Mat(size, CV_8UC1), cv::Mat(ChromaSize(size), CV_8UC1),
          cv::Mat(ChromaSize(size), CV_8UC1)};
}

}  // namespace rankmask
