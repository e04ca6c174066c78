#pragma once

#include <absl/functional/function_ref.h>

#include <vector>

#include "solvers/batch/decompose.h"
#include "solvers/batch/singular_shrinker.h"

namespace rankmask {

// What a method returns.
struct Split {
  Matrix low_rank;
  Matrix sparse;
  Vector singular_values;  // Of the low-rank part.
};

// x - soft(x, bound), for an Eigen array: the part of a residual that is not a gross error.
template <typename Array>
auto Clip(const Array& x, double bound) {
  return x.max(-bound).min(bound);
}

// The data, and what all methods share: its scale, its missing entries and the stopping rule.
class Problem {
 public:
  Problem(Matrix x, BatchOptions options, WorkerPool* pool, IterationObserver observer);

  // A missing entry holds the latest low-rank estimate, so it leaves no residual.
  const Matrix& x() const { return x_; }
  void FillMissing(const Matrix& low_rank);
  // For a method that writes S over X. Only Conclude may follow.
  Matrix TakeX() { return std::move(x_); }

  const BatchOptions& options() const { return options_; }
  WorkerPool* pool() const { return pool_; }
  Matrix Zeros() const { return Matrix::Zero(x_.rows(), x_.cols()); }
  double norm() const { return norm_; }
  double observed() const { return observed_; }
  double observed_share() const { return observed_ / static_cast<double>(x_.size()); }

  void ForEachColumn(absl::FunctionRef<void(Index)> body) const;
  // The same sum at any number of threads.
  double SumOverColumns(absl::FunctionRef<double(Index)> term) const;

  // A bound on residuals that spares the ordinary entries of X and clips the gross ones.
  double FirstBound() const;
  // The deviation of X - L, without its gross errors.
  double NoiseLevel(const Matrix& low_rank) const;
  // The largest singular value that residuals clipped to this bound are taken to cause.
  double NoiseEdge(double bound) const;
  // The rank setting, or else the place of the widest gap between singular values.
  Index TargetRank() const;

  // The stopping rule. Counts an iteration that left this |X - L - S|^2, and says whether the run
  // is over.
  bool Finished(double squared_error, int stage = 0, double objective = 0);
  // The |X - L - S|^2 that meets the tolerance.
  double tolerated_squared_error() const;

  Decomposition Conclude(Split split) const;

 private:
  Matrix x_;
  BatchOptions options_;
  WorkerPool* pool_;
  IterationObserver observer_;
  std::vector<Index> missing_;
  std::vector<Index> noise_samples_;
  double observed_ = 0;
  double fillable_ = 0;
  double norm_ = 0;
  int iterations_ = 0;
  double squared_error_ = 0;
};

}  // namespace rankmask
