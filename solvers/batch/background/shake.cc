#include "solvers/batch/background/shake.h"

#include <opencv2/imgproc.hpp>

#include "solvers/batch/background/relighting.h"
#include "solvers/batch/background/robust_subspace.h"
#include "solvers/reduced_size.h"
#include "solvers/worker_pool.h"

namespace rankmask {
namespace {

constexpr double kMostPixels = 40000;
constexpr int kReachDivisor = 8;     // Shake moves a frame by at most its shorter side over this.
constexpr double kLeastShift = 0.4;  // In reduced pixels.
// A large object can win the correlation, so a shift must also mend most of the picture: of the
// pixels whose fit it changes by a clear step, this many times more must gain than lose.
constexpr double kClearStep = 4;
constexpr double kGainsPerLoss = 2;

cv::Mat Reduce(const Picture& frame) {
  cv::Mat reduced;
  cv::resize(frame.y, reduced, ReducedSize(frame.size(), kMostPixels), 0, 0, cv::INTER_AREA);
  reduced.convertTo(reduced, CV_32F);
  cv::Mat light;
  cv::blur(reduced, light, {15, 15});
  return reduced - light;
}

// `shift` is a share of the plane's size.
cv::Mat Unshift(const cv::Mat& plane, cv::Point2d shift) {
  cv::Mat moved;
  cv::warpAffine(plane, moved,
                 cv::Matx23d(1, 0, -shift.x * plane.cols, 0, 1, -shift.y * plane.rows),
                 plane.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  return moved;
}

// Where a parabola through three scores peaks, from the middle one.
double PeakOffset(float before, float peak, float after) {
  return (after - before) / (2 * (2 * peak - before - after));
}

// Plain correlation, as motion blur leaves phase correlation with only noise to weigh.
cv::Point2d BestShift(const cv::Mat& reference, const cv::Mat& frame) {
  const int reach = std::min(reference.rows, reference.cols) / kReachDivisor;
  const cv::Rect middle(reach, reach, reference.cols - 2 * reach, reference.rows - 2 * reach);
  cv::Mat_<float> scores;
  cv::matchTemplate(frame, reference(middle), scores, cv::TM_CCORR_NORMED);
  cv::Point at;
  cv::minMaxLoc(scores, nullptr, nullptr, nullptr, &at);
  if (!cv::Rect(1, 1, scores.cols - 2, scores.rows - 2).contains(at)) return {};
  return {at.x - reach + PeakOffset(scores(at.y, at.x - 1), scores(at), scores(at.y, at.x + 1)),
          at.y - reach + PeakOffset(scores(at.y - 1, at.x), scores(at), scores(at.y + 1, at.x))};
}

void Align(const cv::Mat& reference, Picture& frame) {
  const cv::Mat reduced = Reduce(frame);
  const cv::Point2d pixels = BestShift(reference, reduced);
  if (!(cv::norm(pixels) > kLeastShift)) return;
  const cv::Point2d shift(pixels.x / reduced.cols, pixels.y / reduced.rows);
  const cv::Mat gain = cv::abs(reduced - reference) - cv::abs(Unshift(reduced, shift) - reference);
  if (cv::countNonZero(gain > kClearStep) <= kGainsPerLoss * cv::countNonZero(gain < -kClearStep))
    return;
  frame.y = Unshift(frame.y, shift);
  if (!frame.has_colour()) return;
  frame.u = Unshift(frame.u, shift);
  frame.v = Unshift(frame.v, shift);
}

}  // namespace

void RemoveShake(std::span<Picture> frames, WorkerPool* pool) {
  const Matrix thumbnails = Thumbnails(frames);
  Index typical = 0;
  (thumbnails.colwise() - MedianColumn(thumbnails)).colwise().lpNorm<1>().minCoeff(&typical);
  const cv::Mat reference = Reduce(frames[typical]);
  ParallelFor(pool, static_cast<int>(frames.size()), [&](int i) { Align(reference, frames[i]); });
}

}  // namespace rankmask
