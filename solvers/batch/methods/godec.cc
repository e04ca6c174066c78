// GoDec (Zhou and Tao, 2011):
//
//   min  |X - L - S|^2   subject to   rank(L) <= r,   at most k entries of S not zero
//
//   L <- the best rank-r approximation of X - S,   S <- the k largest entries of X - L

#include <algorithm>
#include <limits>

#include "solvers/batch/methods/methods.h"

namespace rankmask {
namespace {

// Noise keeps the error above any tolerance, so the run also ends when it falls by less than this.
constexpr double kSettledShare = 1e-3;

// The size that no more than `count` entries of X - L exceed.
double CutOff(const Matrix& x, const Matrix& l, Index count, Matrix& scratch) {
  scratch = (x - l).cwiseAbs();
  double* const end = scratch.data() + scratch.size();
  std::nth_element(scratch.data(), end - 1 - count, end);
  return *(end - 1 - count);
}

}  // namespace

Split SolveGodec(Problem& problem) {
  const Matrix& x = problem.x();
  const auto errors = static_cast<Index>(problem.options().sparsity * problem.observed());
  const Shrinkage truncate = [rank = problem.TargetRank()](double s, int index) {
    return index < rank ? s : 0;
  };
  SingularShrinker shrinker(problem.pool());
  Split split{{}, problem.Zeros(), {}};
  Matrix& l = split.low_rank;
  Matrix& s = split.sparse;

  for (double before = std::numeric_limits<double>::infinity();;) {
    l = x - s;
    split.singular_values = shrinker.Shrink(l, 1, truncate);
    problem.FillMissing(l);
    const double cut_off = CutOff(x, l, errors, s);
    const double squared_error = problem.SumOverColumns([&](Index j) {
      s.col(j) = (x.col(j) - l.col(j)).unaryExpr([cut_off](double residual) {
        return std::abs(residual) > cut_off ? residual : 0;
      });
      return (x.col(j) - l.col(j) - s.col(j)).squaredNorm();
    });
    if (problem.Finished(squared_error, 0, squared_error) ||
        before - squared_error < kSettledShare * squared_error) {
      return split;
    }
    before = squared_error;
  }
}

}  // namespace rankmask
