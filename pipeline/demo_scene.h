#pragma once

#include <cstdint>
#include <vector>

#include "solvers/picture.h"

namespace rankmask {

// The scene behind demo://: a street with cars and walkers, a swaying hedge, drifting light and
// sensor noise. A frame depends only on the size and its time, so tests can know the true masks.
class DemoScene {
 public:
  static constexpr int kWidth = 640;
  static constexpr int kHeight = 360;
  static constexpr int kFps = 15;

  explicit DemoScene(cv::Size size = {kWidth, kHeight});

  // In limited range. demo:// gives Render((sequence - 1) / fps), and that time as `seconds`.
  Picture Render(double seconds) const;
  // CV_8UC1: 255 on the moving objects, 0 elsewhere.
  cv::Mat TrueMask(double seconds) const;

 private:
  cv::Size size_;
  Picture street_;
  cv::Mat noise_;
};

}  // namespace rankmask
