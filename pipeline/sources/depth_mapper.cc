#include "pipeline/sources/depth_mapper.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <vector>

namespace rankmask {
namespace {

constexpr double kSceneLevels = 192;  // The rest is room for warmer and colder objects.
constexpr double kLargestGain = 4;
constexpr double kDeadPixelShare = 0.005;
constexpr double kClippedShare = 0.3;
constexpr int kClippedFrames = 10;

}  // namespace

cv::Mat DepthMapper::Map(const cv::Mat& deep) {
  if (gain_ == 0 || clipped_frames_ >= kClippedFrames) ChooseWindow(deep);
  cv::Mat mapped;
  deep.convertTo(mapped, CV_8U, gain_, offset_);
  const int clipped = cv::countNonZero((mapped == 0) | (mapped == 255));
  const bool lost = clipped > kClippedShare * static_cast<double>(mapped.total());
  clipped_frames_ = lost ? clipped_frames_ + 1 : 0;
  return mapped;
}

void DepthMapper::ChooseWindow(const cv::Mat& deep) {
  std::vector<uint16_t> values(deep.begin<uint16_t>(), deep.end<uint16_t>());
  const auto quantile = [&](double share) {
    const auto place = values.begin() + cvRound(share * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), place, values.end());
    return static_cast<double>(*place);
  };
  const double low = quantile(kDeadPixelShare);
  const double high = quantile(1 - kDeadPixelShare);
  gain_ = std::min(kLargestGain, kSceneLevels / std::max(1.0, high - low));
  offset_ = 128 - gain_ * (low + high) / 2;
  clipped_frames_ = 0;
}

}  // namespace rankmask
