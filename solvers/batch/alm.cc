#include "solvers/batch/alm.h"

#include <cmath>

namespace rankmask {

Split RunAlm(Problem& problem, const AlmPlan& plan, LowRankStep step,
             const std::function<void(const Matrix&)>& after_step) {
  const Matrix& x = problem.x();
  Split split{problem.Zeros(), problem.Zeros(), {}};
  Matrix& l = split.low_rank;
  Matrix& s = split.sparse;
  Matrix y_over_mu = plan.first_multiplier * x;
  // Missing entries settle slowly, and a mu that outruns them freezes their errors in.
  const double growth = std::pow(plan.growth, std::pow(problem.observed_share(), 2));

  for (double bound = plan.first_bound;; bound /= growth) {
    problem.ForEachColumn([&](Index j) {
      auto errors = s.col(j);
      errors = x.col(j) - l.col(j) + y_over_mu.col(j);
      if (plan.sparse_norm == SparseNorm::kEntries) {
        errors.array() -= Clip(errors.array(), bound);
      } else {
        errors *= 1 - bound / std::max(errors.norm(), bound);
      }
      l.col(j) = x.col(j) - errors + y_over_mu.col(j);
    });
    split.singular_values = step(l, bound);
    problem.FillMissing(l);
    if (after_step) after_step(l);
    const double squared_error = problem.SumOverColumns([&](Index j) {
      const auto residual = x.col(j) - l.col(j) - s.col(j);
      y_over_mu.col(j) = (y_over_mu.col(j) + residual) * (1 / growth);
      return residual.squaredNorm();
    });
    if (problem.Finished(squared_error)) return split;
  }
}

double SpectralNorm(const Problem& problem) {
  constexpr int kPowerSteps = 4;
  constexpr Index kVectors = 4;
  std::mt19937 random(1);
  const Matrix& x = problem.x();
  Matrix left = Times(x, GaussianMatrix(x.cols(), kVectors, random), problem.pool());
  for (int step = 0; step < kPowerSteps; ++step) {
    left = Times(x, Orthonormalise(TransposeTimes(x, left, problem.pool())), problem.pool());
  }
  return RightSpectrum(left).values[0];
}

}  // namespace rankmask
