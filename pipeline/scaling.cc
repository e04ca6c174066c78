#include "pipeline/scaling.h"

#include <libyuv/scale.h>

#include <algorithm>
#include <cmath>

namespace rankmask {
namespace {

void ScalePlane(const cv::Mat& from, cv::Size size, cv::Mat& to) {
  if (from.empty()) return to.release();
  to.create(size, CV_8UC1);
  // OpenCV's area filter is vectorised only for halving.
  libyuv::ScalePlane(from.data, static_cast<int>(from.step), from.cols, from.rows, to.data,
                     static_cast<int>(to.step), to.cols, to.rows, libyuv::kFilterBox);
}

}  // namespace

cv::Size FitWithin(cv::Size size, int max_width, int max_height) {
  double scale = 1;
  if (max_width > 0) scale = std::min(scale, 1.0 * max_width / size.width);
  if (max_height > 0) scale = std::min(scale, 1.0 * max_height / size.height);
  const auto scaled = [&](int side) { return std::max(1, cvRound(side * scale)); };
  return {scaled(size.width), scaled(size.height)};
}

void ScalePicture(const Picture& from, cv::Size size, Picture& to) {
  ScalePlane(from.y, size, to.y);
  ScalePlane(from.u, ChromaSize(size), to.u);
  ScalePlane(from.v, ChromaSize(size), to.v);
}

Picture ShrunkToFit(const Picture& picture, int max_width, int max_height) {
  const cv::Size size = FitWithin(picture.size(), max_width, max_height);
  if (size == picture.size()) return picture;
  Picture small;
  ScalePicture(picture, size, small);
  return small;
}

void EnlargeMask(const BitMask& from, cv::Size size, BitMask& to) {
  to.Reset(size);
  // The first large pixel whose centre lies at or past a small pixel's edge.
  const auto edge = [](int small, int small_side, int large_side) {
    return (2 * small * large_side + small_side - 1) / (2 * small_side);
  };
  for (int y = 0; y < from.height(); ++y) {
    const int top = edge(y, from.height(), size.height);
    const int bottom = edge(y + 1, from.height(), size.height);
    from.ForEachRun(y, [&](int begin, int end) {
      const int left = edge(begin, from.width(), size.width);
      const int right = edge(end, from.width(), size.width);
      for (int row = top; row < bottom; ++row) to.SetRun(row, left, right);
    });
  }
}

}  // namespace rankmask
