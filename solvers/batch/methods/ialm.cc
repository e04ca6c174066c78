// Principal component pursuit by inexact ALM (Lin et al., 2009):
//
//   min  |L|_* + lambda |S|_1   subject to   X = L + S,   lambda = 1 / sqrt(longer side)

#include <cmath>

#include "solvers/batch/alm.h"
#include "solvers/batch/methods/methods.h"

namespace rankmask {

Split SolveIalm(Problem& problem) {
  const Matrix& x = problem.x();
  const auto longer_side = static_cast<double>(std::max(x.rows(), x.cols()));
  const double lambda =
      1 / (problem.options().rank_weight * std::sqrt(problem.observed_share() * longer_side));
  const double spectral_norm = SpectralNorm(problem);
  const double mu = 1.25 / spectral_norm;
  const double dual_norm = std::max(spectral_norm, x.lpNorm<Eigen::Infinity>() / lambda);
  // The usual growth of 1.5 can freeze L with errors of 1e-3, which a tight tolerance rules out.
  const double growth = problem.options().tolerance < 1e-4 ? 1.25 : 1.5;
  const AlmPlan plan{
      .first_bound = lambda / mu, .growth = growth, .first_multiplier = 1 / (dual_norm * mu)};

  const Shrinkage shrink = MakeShrinkage(problem.options().surrogate);
  SingularShrinker shrinker(problem.pool());
  return RunAlm(problem, plan, [&](Matrix& z, double bound) {
    return shrinker.Shrink(z, bound / lambda, shrink);
  });
}

}  // namespace rankmask
