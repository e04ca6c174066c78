#pragma once

#include <span>

#include <opencv2/core/mat.hpp>

namespace rankmask {

class WorkerPool;

// One frame's say in a picture.
struct Vote {
  cv::Mat plane;    // CV_8UC1, of the same size in all votes.
  cv::Mat weights;  // CV_32FC1 and above zero, stretched over the plane; of one size in all votes.
  cv::Mat gains;    // Factors on the plane's values, laid out as the weights are. Empty for none.
};

// For each pixel, the lowest value with at least half of the weight at or below it.
cv::Mat WeightedMedian(std::span<const Vote> votes, WorkerPool* pool);

}  // namespace rankmask
