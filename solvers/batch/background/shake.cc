#include "solvers/batch/background/shake.h"

#include <opencv2/imgproc.hpp>

#include "solvers/batch/background/relighting.h"
#include "solvers/batch/background/robust_subspace.h"
#include "solvers/reduced_size.h"
#include "solvers/worker_pool.h"

namespace rankmask {
namespace {

constexpr double kMostPixels = 40000;
constexpr int kShortestSide = 16;
constexpr double kLeastShift = 0.4;  // In reduced pixels.
// A large object can win the correlation, so a shift must also mend most of the picture: of the
// pixels whose fit it changes by a clear step, this many times more must gain than lose.
constexpr double kClearStep = 4;
constexpr double kGainsPerLoss = 2;

cv::Mat Reduce(const Picture& frame) {
  cv::Mat reduced;
  cv::resize(frame.y, reduced, ReducedSize(frame.size(), kMostPixels), 0, 0, cv::INTER_AREA);
  reduced.convertTo(reduced, CV_32F, 1, -cv::mean(reduced)[0]);
  return reduced;
}

// `shift` is a share of the plane's size.
cv::Mat Unshift(const cv::Mat& plane, cv::Point2d shift) {
  cv::Mat moved;
  cv::warpAffine(plane, moved,
                 cv::Matx23d(1, 0, -shift.x * plane.cols, 0, 1, -shift.y * plane.rows),
                 plane.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  return moved;
}

void Align(const cv::Mat& reference, const cv::Mat& window, Picture& frame) {
  const cv::Mat reduced = Reduce(frame);
  // Given a window, phaseCorrelate may write into its inputs.
  const cv::Point2d pixels = cv::phaseCorrelate(reference.mul(window), reduced.mul(window));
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
  if (std::min(reference.rows, reference.cols) < kShortestSide) return;
  cv::Mat window;
  cv::createHanningWindow(window, reference.size(), CV_32F);
  ParallelFor(pool, static_cast<int>(frames.size()),
              [&](int i) { Align(reference, window, frames[i]); });
}

}  // namespace rankmask
