// RegL1-ALM (Zheng et al., 2012):
//
//   min  |X - U V|_1 over the observed entries + lambda |V|_*   subject to   U^T U = I
//
//   U <- an orthonormal basis of Z V^T,   V <- shrink(U^T Z, lambda / mu)
//
// The paper's U is the polar factor. Any basis of the same span gives the same product U V.

#include "solvers/batch/alm.h"
#include "solvers/batch/methods/methods.h"

namespace rankmask {

Split SolveRegl1Alm(Problem& problem) {
  const double lambda = 1e-3 * problem.options().rank_weight;
  const Shrinkage shrink = MakeShrinkage(problem.options().surrogate);
  WorkerPool* const pool = problem.pool();
  SingularShrinker shrinker(pool);
  std::mt19937 random(1);
  Matrix v_transposed = GaussianMatrix(problem.x().cols(), problem.TargetRank(), random);

  const AlmPlan plan{.first_bound = problem.FirstBound(), .growth = 1.2};
  return RunAlm(problem, plan, [&](Matrix& z, double bound) {
    const Matrix u = Orthonormalise(Times(z, Orthonormalise(v_transposed), pool));
    v_transposed = TransposeTimes(z, u, pool);
    Matrix shrunk = v_transposed;
    Vector values = shrinker.Shrink(shrunk, lambda * bound, shrink);
    Multiply(u, shrunk.transpose(), z, pool);
    return values;
  });
}

}  // namespace rankmask
