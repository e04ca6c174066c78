// Outlier pursuit (Xu et al., 2012), for which whole columns are the errors:
//
//   min  |L|_* + lambda |S|_2,1   subject to   X = L + S

#include <cmath>

#include "solvers/batch/alm.h"
#include "solvers/batch/methods/methods.h"

namespace rankmask {

Split SolveOutlierPursuit(Problem& problem) {
  // Below 1 / sqrt(columns) the solution is L = 0, and from 1 up it is S = 0.
  const double few_columns = 1.5 / std::sqrt(static_cast<double>(problem.x().cols()));
  const double lambda = std::clamp(few_columns, 0.35, 0.9) / problem.options().rank_weight;
  const AlmPlan plan{.sparse_norm = SparseNorm::kColumns,
                     .first_bound = lambda * 0.99 * SpectralNorm(problem),
                     .growth = 1.5};

  const Shrinkage shrink = MakeShrinkage(problem.options().surrogate);
  SingularShrinker shrinker(problem.pool());
  return RunAlm(problem, plan, [&](Matrix& z, double bound) {
    return shrinker.Shrink(z, bound / lambda, shrink);
  });
}

}  // namespace rankmask
