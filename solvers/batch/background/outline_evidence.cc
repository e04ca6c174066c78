#include "solvers/batch/background/outline_evidence.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>

#include "solvers/mask/components.h"

namespace rankmask {
namespace {

constexpr double kLeastDifference = 22;  // Grey levels, summed over the planes.
constexpr double kNoiseFactor = 3;       // Times the frame's median difference.
constexpr float kFaintEdge = 12;         // Edges much weaker than this say little.
constexpr float kShortOutline = 20;      // Nor do outlines of fewer pixels than this.

cv::Mat Morph(const cv::Mat& image, cv::MorphTypes operation, int side) {
  cv::Mat result;
  cv::morphologyEx(image, result, operation, cv::Mat::ones(side, side, CV_8UC1));
  return result;
}

uint8_t MedianLevel(const cv::Mat& image) {
  constexpr size_t kStride = 7;
  std::vector<uint8_t> levels;
  for (size_t i = 0; i < image.total(); i += kStride) levels.push_back(image.data[i]);
  const auto middle = levels.begin() + std::ssize(levels) / 2;
  std::nth_element(levels.begin(), middle, levels.end());
  return *middle;
}

cv::Mat ChangedRegions(const OutlineView& frame, const OutlineView& background) {
  cv::Mat total = cv::Mat::zeros(frame.edges.size(), CV_8UC1);
  cv::Mat difference;
  for (size_t plane = 0; plane < frame.planes.size(); ++plane) {
    cv::absdiff(frame.planes[plane], background.planes[plane], difference);
    total += difference;
  }
  cv::blur(total, total, {3, 3});
  const cv::Mat changed = total > std::max(kLeastDifference, kNoiseFactor * MedianLevel(total));
  return Morph(changed, cv::MORPH_CLOSE, 5);
}

}  // namespace

OutlineView::OutlineView(std::vector<cv::Mat> channels)
    : planes(std::move(channels)), edges(cv::Mat::zeros(planes[0].size(), CV_8UC1)) {
  for (const cv::Mat& plane : planes) edges += Morph(plane, cv::MORPH_GRADIENT, 3);
}

cv::Mat OutlineEvidence(const OutlineView& frame, const OutlineView& background) {
  const cv::Mat changed = ChangedRegions(frame, background);
  const cv::Mat interior = Morph(changed, cv::MORPH_ERODE, 3);
  ComponentFinder regions;
  regions.Find(BitMask::FromImage(Morph(changed, cv::MORPH_DILATE, 3)));

  std::vector<float> sums(regions.components().size());
  std::vector<float> lengths(sums.size(), kShortOutline);
  for (const PixelRun& run : regions.runs()) {
    for (int x = run.begin; x < run.end; ++x) {
      if (interior.at<uint8_t>(run.y, x) != 0) continue;
      const float in_background = background.edges.at<uint8_t>(run.y, x);
      const float in_frame = frame.edges.at<uint8_t>(run.y, x);
      sums[run.component] += (in_background - in_frame) / (in_background + in_frame + kFaintEdge);
      lengths[run.component] += 1;
    }
  }
  cv::Mat evidence = cv::Mat::zeros(changed.size(), CV_32FC1);
  for (const PixelRun& run : regions.runs()) {
    auto* row = evidence.ptr<float>(run.y);
    std::fill(row + run.begin, row + run.end, sums[run.component] / lengths[run.component]);
  }
  return evidence;
}

}  // namespace rankmask
