// Modified ReProCS (as surveyed by Vaswani et al., 2018). With the projection Phi = I - P P^T,
// which removes most of the background from a centred frame x, it solves
//
//   min over s of   |Phi (x - s)|^2 / 2 + sum w_i |s_i|
//
// where w is small on the last frame's support. It thresholds s, refits it by least squares on the
// new support, and updates P from each window of the backgrounds that are left.

#include <limits>

#include <opencv2/core.hpp>

#include "solvers/rivals/subspace_tracker.h"

namespace rankmask {
namespace {

constexpr int kRounds = 6;
constexpr float kPriorWeight = 0.1F;
// The last support is a prior only if this share of it was in the one before.
constexpr double kSteadyOverlap = 0.5;

class ReprocsTracker final : public SubspaceTracker {
 public:
  ReprocsTracker(const SolverOptions& options, cv::Size grid)
      : max_rank_(options.max_rank),
        prior_(cv::Mat::zeros(grid, CV_8UC1)),
        weights_(kFramePlanes * grid.area()),
        window_(weights_.size(), options.window_length) {}

  Eigen::VectorXf Separate(const FrameVector& x, const FrameSubspace& subspace,
                           const TrackerContext& context, cv::Mat& support) override {
    const float weight = context.threshold / 2;
    Eigen::VectorXf v = Eigen::VectorXf::Zero(subspace.basis.cols());
    residual_ = x;
    SetWeights(prior_, steady_ ? kPriorWeight * weight : weight, weight);
    Descend(subspace, v);
    MarkLongPixels(residual_, context.threshold, support);

    SetWeights(support, 0, std::numeric_limits<float>::infinity());
    Descend(subspace, v);
    MarkLongPixels(residual_, context.threshold, support);

    prior_ &= support;
    steady_ = cv::countNonZero(prior_) >= kSteadyOverlap * cv::countNonZero(support);
    support.copyTo(prior_);
    return v;
  }

  void Learn(const FrameVector& background, const TrackerContext& context,
             FrameSubspace& subspace) override {
    window_.col(filled_) = background;
    filled_ = (filled_ + 1) % window_.cols();
    if (filled_ == 0) subspace.Absorb(window_, context.noise, context.shrink, max_rank_);
  }

 private:
  void SetWeights(const cv::Mat& support, float inside, float outside) {
    weights_.setConstant(outside);
    for (int plane = 0; plane < kFramePlanes; ++plane) {
      PlaneOf(weights_, plane, support.size()).setTo(inside, support);
    }
  }

  // Proximal gradient steps, s <- soft(x - P v, w) and v <- P^T (x - s), on residual_ = x - P v.
  void Descend(const FrameSubspace& subspace, Eigen::VectorXf& v) {
    for (int round = 0; round < kRounds && v.size() > 0; ++round) {
      clipped_ = residual_.cwiseMax(-weights_).cwiseMin(weights_);
      const Eigen::VectorXf step = subspace.Coefficients(clipped_);
      subspace.Subtract(step, residual_);
      v += step;
    }
  }

  int max_rank_;
  cv::Mat prior_;
  bool steady_ = false;
  FrameVector weights_;
  FrameVector residual_;
  FrameVector clipped_;
  Eigen::MatrixXf window_;
  Eigen::Index filled_ = 0;
};

}  // namespace

std::unique_ptr<SubspaceTracker> MakeReprocsTracker(const SolverOptions& options, cv::Size grid) {
  return std::make_unique<ReprocsTracker>(options, grid);
}

}  // namespace rankmask
