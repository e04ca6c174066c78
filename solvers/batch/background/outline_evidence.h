#pragma once

#include <vector>

#include <opencv2/core/mat.hpp>

namespace rankmask {

// A picture as the outline test sees it.
struct OutlineView {
  // Takes one or three CV_8UC1 planes of one size.
  explicit OutlineView(std::vector<cv::Mat> channels);

  std::vector<cv::Mat> planes;
  cv::Mat edges;  // CV_8UC1
};

// Where a frame and a background differ, one of them shows an object, and an object has edges along
// its outline. Each region of difference gets a value from -1, if only the frame has edges there,
// to 1, if only the background has and so the frame shows the scene behind. CV_32FC1; 0 elsewhere.
cv::Mat OutlineEvidence(const OutlineView& frame, const OutlineView& background);

}  // namespace rankmask
