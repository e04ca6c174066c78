// GOSUS (Xu et al., 2013). For each frame x, ADMM solves
//
//   min over v and s of   w sum over groups |s_g|_2 + |U v + s - x|^2 / 2
//
// and U then takes one step along a geodesic of the Grassmannian. The groups are the blocks of two
// overlapping grids, and each grid has its own copy z of s, with a multiplier y.

#include <array>
#include <cmath>

#include "solvers/rivals/subspace_tracker.h"

namespace rankmask {
namespace {

constexpr int kGroupSide = 4;
constexpr int kGrids = 2;
constexpr int kMaxRounds = 20;
constexpr float kFirstMu = 0.3F;
constexpr float kMuGrowth = 1.6F;
constexpr float kTolerance = 1e-2F;  // Of the threshold, as a root mean square of z - s.
// A group survives if its pixels differ by this share of the threshold, in the mean.
constexpr float kGroupShare = 0.45F;
constexpr float kMemorySeconds = 4;

class GosusTracker final : public SubspaceTracker {
 public:
  GosusTracker(int rank, cv::Size grid) : rank_(rank), groups_(grid.area(), kGrids) {
    const int across = grid.width / kGroupSide + 2;
    factors_.resize(static_cast<Eigen::Index>(across) * (grid.height / kGroupSide + 2));
    for (int k = 0; k < kGrids; ++k) {
      const int offset = k * kGroupSide / kGrids;
      for (int pixel = 0; pixel < grid.area(); ++pixel) {
        groups_(pixel, k) = (pixel / grid.width + offset) / kGroupSide * across +
                            (pixel % grid.width + offset) / kGroupSide;
      }
    }
  }

  Eigen::VectorXf Separate(const FrameVector& x, const FrameSubspace& subspace,
                           const TrackerContext& context, cv::Mat& support) override {
    const float weight = kGroupShare * context.threshold * kGroupSide / kGrids;
    const float tolerated =
        std::pow(kTolerance * context.threshold, 2.0F) * static_cast<float>(x.size());
    Eigen::VectorXf v = subspace.Coefficients(x);
    s_ = x;
    subspace.Subtract(v, s_);
    for (FrameVector& y : y_) y.setZero(x.size());
    float mu = kFirstMu;
    for (int round = 0; round < kMaxRounds; ++round, mu *= kMuGrowth) {
      for (int k = 0; k < kGrids; ++k) {
        z_[k] = s_ - y_[k] * (1 / mu);
        ShrinkGroups(k, weight / mu);
      }
      // As U is orthonormal, the linear system for v and s has this closed form.
      s_ = (z_[0] + z_[1] + (y_[0] + y_[1]) * (1 / mu)) / kGrids;
      misfit_ = x - s_;
      v = subspace.Coefficients(misfit_);
      subspace.Subtract(v, misfit_);
      s_ += misfit_ * (1 / (1 + kGrids * mu));
      for (int k = 0; k < kGrids; ++k) y_[k] += mu * (z_[k] - s_);
      if ((z_[0] - s_).squaredNorm() + (z_[1] - s_).squaredNorm() < tolerated) break;
    }
    // Shrinking has already taken its share of the threshold from s.
    MarkLongPixels(s_, (1 - kGroupShare) * context.threshold, support);
    return v;
  }

  void Learn(const FrameVector& background, const TrackerContext& context,
             FrameSubspace& subspace) override {
    const Eigen::VectorXf v = subspace.Coefficients(background);
    misfit_ = background;
    subspace.Subtract(v, misfit_);
    const float misfit = misfit_.norm();
    if (misfit < context.noise) return;
    if (subspace.basis.cols() < rank_) {
      Extend(misfit, subspace);
      return;
    }
    // The step is measured against the recent size of v, so it does not depend on the contrast.
    const float rate = std::min(context.elapsed_seconds / kMemorySeconds, 1.0F);
    const float length = v.norm();
    energy_ = std::max(energy_ * (1 - rate) + rate * length * length, rate * misfit * misfit);
    if (length < context.noise || rate == 0) return;
    const float angle = std::atan(rate * misfit * length / energy_);
    // U += ((cos t - 1) U a + sin t b) a^T, with a = v / |v| and b = misfit / |misfit|
    misfit_ *= std::sin(angle) / misfit;
    subspace.Subtract(v * ((1 - std::cos(angle)) / length), misfit_);
    for (Eigen::Index k = 0; k < v.size(); ++k) subspace.basis.col(k) += (v[k] / length) * misfit_;
    Reorthonormalise(subspace.basis);
  }

 private:
  void ShrinkGroups(int k, float amount) {
    const Eigen::Index pixels = groups_.rows();
    energies_ = PixelEnergy(z_[k]);
    factors_.setZero();
    for (Eigen::Index i = 0; i < pixels; ++i) factors_[groups_(i, k)] += energies_[i];
    factors_ = 1 - amount / factors_.sqrt().max(amount);
    for (Eigen::Index i = 0; i < pixels; ++i) energies_[i] = factors_[groups_(i, k)];
    for (int plane = 0; plane < kFramePlanes; ++plane) {
      z_[k].segment(plane * pixels, pixels).array() *= energies_;
    }
  }

  // The method has a fixed rank, which training on a calm scene does not fill.
  void Extend(float misfit, FrameSubspace& subspace) const {
    const Eigen::Index rank = subspace.basis.cols();
    subspace.basis.conservativeResize(misfit_.size(), rank + 1);
    subspace.spreads.conservativeResize(rank + 1);
    subspace.basis.col(rank) = misfit_ / misfit;
    subspace.spreads[rank] = misfit;
  }

  // Rounding would otherwise add up over months of steps.
  static void Reorthonormalise(Eigen::MatrixXf& basis) {
    for (Eigen::Index k = 0; k < basis.cols(); ++k) {
      for (Eigen::Index i = 0; i < k; ++i)
        basis.col(k) -= basis.col(i).dot(basis.col(k)) * basis.col(i);
      basis.col(k).normalize();
    }
  }

  int rank_;
  Eigen::ArrayXXi groups_;  // Each pixel's group in each grid.
  Eigen::ArrayXf factors_;
  Eigen::ArrayXf energies_;
  FrameVector s_;
  FrameVector misfit_;
  std::array<FrameVector, kGrids> z_;
  std::array<FrameVector, kGrids> y_;
  float energy_ = 0;
};

}  // namespace

std::unique_ptr<SubspaceTracker> MakeGosusTracker(const SolverOptions& options, cv::Size grid) {
  return std::make_unique<GosusTracker>(options.max_rank, grid);
}

}  // namespace rankmask
