#pragma once

#include <cmath>

#include <opencv2/imgproc.hpp>

#include "solvers/solver.h"

// A synthetic scene for solver tests: a still, textured yard and a box that crosses it.
namespace rankmask {

// Smooth random texture as floats, with mean 0 and standard deviation 1.
inline cv::Mat Texture(cv::Size size, double grain, uint64_t seed) {
  cv::Mat texture(size, CV_32F);
  cv::RNG(seed).fill(texture, cv::RNG::NORMAL, 0, 1);
  cv::GaussianBlur(texture, texture, {}, grain);
  texture -= cv::mean(texture);
  return texture * (std::sqrt(size.area()) / std::max(cv::norm(texture), 1e-9));
}

// A picture as float planes, for tests to alter before a sensor sees it.
struct Canvas {
  cv::Mat y;
  cv::Mat u;
  cv::Mat v;

  Canvas Clone() const { return {y.clone(), u.clone(), v.clone()}; }

  void Paint(cv::Rect box, cv::Vec3f colour = {70, 100, 200}) {
    box &= cv::Rect({}, y.size());
    if (box.empty()) return;
    const cv::Rect half(box.tl() / 2, ChromaSize(box.size()));
    y(box) = colour[0];
    u(half & cv::Rect({}, u.size())) = colour[1];
    v(half & cv::Rect({}, v.size())) = colour[2];
  }

  Picture Shoot(cv::RNG& random, double noise = 1.5) const {
    const auto shoot = [&](const cv::Mat& plane) {
      cv::Mat grain(plane.size(), CV_32F);
      random.fill(grain, cv::RNG::NORMAL, 0, noise);
      cv::Mat bytes;
      cv::Mat(plane + grain).convertTo(bytes, CV_8U);
      return bytes;
    };
    return {shoot(y), shoot(u), shoot(v)};
  }
};

inline Canvas Yard(cv::Size size, uint64_t seed = 1) {
  const cv::Size half = ChromaSize(size);
  return {130 + 25 * Texture(size, 12, seed) + 10 * Texture(size, 1.5, seed + 100),
          120 + 7 * Texture(half, 8, seed + 200), 122 + 7 * Texture(half, 8, seed + 300)};
}

// Goes to and fro across the lower half, on even pixels.
inline cv::Rect Walker(cv::Size size, double seconds) {
  const cv::Size box(size.width / 24 * 2, size.height / 12 * 2);
  const double span = size.width - box.width - 8;
  const double along = std::abs(std::fmod(seconds * size.width / 5, 2 * span) - span);
  return {{4 + 2 * static_cast<int>(along / 2), size.height / 10 * 6}, box};
}

// Intersection over union of a whole mask with a box.
inline double Match(const BitMask& mask, cv::Rect box) {
  const int inside = cv::countNonZero(mask.ToImage()(box));
  return inside / static_cast<double>(mask.Count() + box.area() - inside);
}

}  // namespace rankmask
