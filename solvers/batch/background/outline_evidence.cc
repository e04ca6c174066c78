#include "solvers/batch/background/outline_evidence.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>

#include "solvers/mask/components.h"

namespace rankmask {
namespace {

constexpr double kLeastDifference = 22;  // Grey levels, summed over the planes.
constexpr double kNoiseFactor = 3;       // Times the frame's median difference.
// An edge counts only if it is well above the other picture's, which a change of light never makes
// it.
constexpr float kEdgeRatio = 1.5F;
constexpr float kFaintEdge = 8;
// A verdict leans on the one before it as if that were this many pixels of outline.
constexpr float kRegionPrior = 20;
constexpr float kPiecePrior = 40;
// Reflections and fine patterns come and go too, so a gain needs this many pixels of solid core.
constexpr float kSolidPixels = 20;
constexpr double kChanceEvidence = 0.05;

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

// 255 on the outline where `edges` clearly exceeds `other`.
cv::Mat OwnEdges(const cv::Mat& edges, const cv::Mat& other, const cv::Mat& outline) {
  return (edges > kEdgeRatio * other + kFaintEdge) & outline;
}

// The pixels of a mask in each component.
std::vector<float> CountByComponent(const ComponentFinder& finder, const cv::Mat& mask) {
  std::vector<float> counts(finder.components().size());
  for (const PixelRun& run : finder.runs()) {
    const auto* row = mask.ptr<uint8_t>(run.y);
    counts[run.component] += static_cast<float>(std::count(row + run.begin, row + run.end, 255));
  }
  return counts;
}

struct Testimony {
  cv::Mat outline;
  cv::Mat background_edges;
  cv::Mat frame_edges;
};

// Gives each component of `area` the balance of edges on its outline, leaning on the evidence that
// it has so far. A positive balance is scaled by its share of `core`, unless that is empty.
void Judge(const cv::Mat& area, const Testimony& testimony, float prior, const cv::Mat& core,
           cv::Mat& evidence) {
  ComponentFinder finder;
  finder.Find(BitMask::FromImage(area));
  const std::vector<float> lengths = CountByComponent(finder, testimony.outline);
  const std::vector<float> gains = CountByComponent(finder, testimony.background_edges);
  const std::vector<float> losses = CountByComponent(finder, testimony.frame_edges);
  const std::vector<float> cores =
      core.empty() ? std::vector<float>() : CountByComponent(finder, core);
  for (const PixelRun& run : finder.runs()) {
    auto* row = evidence.ptr<float>(run.y);
    const int i = run.component;
    float balance = (gains[i] - losses[i] + prior * row[run.begin]) / (lengths[i] + prior);
    if (balance > 0 && !core.empty()) balance *= cores[i] / (cores[i] + kSolidPixels);
    std::fill(row + run.begin, row + run.end, balance);
  }
}

cv::Mat Smooth(const cv::Mat& plane) {
  cv::Mat smooth;
  cv::blur(plane, smooth, {3, 3});
  return smooth;
}

}  // namespace

OutlineView::OutlineView(std::vector<cv::Mat> channels)
    : planes(std::move(channels)), edges(cv::Mat::zeros(planes[0].size(), CV_8UC1)) {
  for (const cv::Mat& plane : planes) edges += Morph(plane, cv::MORPH_GRADIENT, 3);
}

cv::Mat OutlineEvidence(const OutlineView& frame, const OutlineView& background) {
  const cv::Mat changed = ChangedRegions(frame, background);
  const cv::Mat regions = Morph(changed, cv::MORPH_DILATE, 3);
  const cv::Mat outline = regions & ~Morph(changed, cv::MORPH_ERODE, 3);
  const Testimony testimony{outline, OwnEdges(background.edges, frame.edges, outline),
                            OwnEdges(frame.edges, background.edges, outline)};
  cv::Mat evidence = cv::Mat::zeros(changed.size(), CV_32FC1);
  Judge(regions, testimony, kRegionPrior, {}, evidence);

  // An object and the place that it has just left form one region, but differ in opposite senses.
  const cv::Mat brighter = Smooth(frame.planes[0]) > Smooth(background.planes[0]);
  const cv::Mat core = Morph(changed, cv::MORPH_ERODE, 5);
  Judge(regions & brighter, testimony, kPiecePrior, core, evidence);
  Judge(regions & ~brighter, testimony, kPiecePrior, core, evidence);
  return cv::min(evidence, 0) + cv::max(evidence - kChanceEvidence, 0);
}

}  // namespace rankmask
