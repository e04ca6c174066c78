#pragma once

#include <opencv2/core/mat.hpp>

namespace rankmask {

// Maps 16-bit grey to 8 bits. A thermal scene may span a hundred levels anywhere in the range, so
// the window comes from the first frame. It then stays put, since a window that followed each
// frame would make the whole background move whenever something warm came in. Only when much of
// the picture stays outside it is a new one chosen.
class DepthMapper {
 public:
  cv::Mat Map(const cv::Mat& deep);

 private:
  void ChooseWindow(const cv::Mat& deep);

  double gain_ = 0;
  double offset_ = 0;
  int clipped_frames_ = 0;
};

}  // namespace rankmask
