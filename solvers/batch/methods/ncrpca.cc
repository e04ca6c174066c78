// NCRPCA (Kang et al., 2015):
//
//   min  |L|_gamma + lambda |S|   subject to   X = L + S
//
// by the augmented Lagrangian method, with mu growing by a tenth. The singular values take the
// exact proximal map, at a threshold that never falls below the noise.

#include <cmath>

#include "solvers/batch/alm.h"
#include "solvers/batch/methods/methods.h"

namespace rankmask {

Split SolveNcrpca(Problem& problem) {
  const Shrinkage shrink = MakeShrinkage(problem.options().surrogate);
  SingularShrinker shrinker(problem.pool());
  const bool by_column = problem.options().sparse_norm == "l21";
  // A column's length is this many times the size of its entries.
  const double spread = by_column ? std::sqrt(static_cast<double>(problem.x().rows())) : 1;
  const AlmPlan plan{.sparse_norm = by_column ? SparseNorm::kColumns : SparseNorm::kEntries,
                     .first_bound = spread * problem.FirstBound(),
                     .growth = 1.1};
  double noise = 0;
  return RunAlm(
      problem, plan,
      [&](Matrix& z, double bound) {
        const double sparse = bound / spread;
        const double level = std::max(sparse, noise / 2);
        // The cut stays at the noise, but the pull on what is kept must fade with 1 / mu, or L
        // would never come to rest.
        return shrinker.Shrink(z, problem.NoiseEdge(level), [&](double s, int index) {
          const double shrunk = shrink(s, index);
          return shrunk > 0 ? std::lerp(s, shrunk, sparse / level) : 0;
        });
      },
      [&](const Matrix& low_rank) { noise = problem.NoiseLevel(low_rank); });
}

}  // namespace rankmask
