// NNCRPCA (Zhu, Xu and Pi, 2020), as reconstructed from the paper's prose:
//
//   min  |X - L - S|^2 / 2 + lambda_L sum f(s_i(L)) + lambda_S |S|_1
//
//   L <- prox(X - S),   S <- soft(X - L, lambda_S)
//
// Both steps minimise exactly, so the objective never rises. Fixed weights bias the result, so they
// fall in stages. S is never stored, as X - S = L + clip(X - L, lambda_S).

#include <algorithm>
#include <cmath>
#include <limits>

#include "solvers/batch/methods/methods.h"

namespace rankmask {
namespace {

constexpr double kStageRatio = 0.3;

struct Weights {
  double sparse;     // lambda_S
  double threshold;  // The singular value below which lambda_L leaves nothing.
};

// lambda_S falls as far as half the noise level. If the noise then stops falling, L holds all that
// there is to find, and the last stage leaves the noise to S.
class Schedule {
 public:
  explicit Schedule(const Problem& problem)
      : problem_(problem),
        last_(0.999 * std::sqrt(problem.tolerated_squared_error() / problem.observed())),
        sparse_(problem.FirstBound() / kStageRatio) {}

  Weights Next(const Matrix& low_rank) {
    constexpr double kProgress = 0.95;
    const double floor = problem_.NoiseLevel(low_rank) / 2;
    const bool stalled = floor > kProgress * std::max(floor_, sparse_);
    sparse_ = std::max(stalled ? 0 : std::max(kStageRatio * sparse_, floor), last_);
    floor_ = floor;
    return {sparse_, problem_.NoiseEdge(std::max(sparse_, floor))};
  }

 private:
  const Problem& problem_;
  double last_;  // Small enough to meet the tolerance, whatever L is.
  double sparse_;
  double floor_ = std::numeric_limits<double>::infinity();
};

struct Cost {
  double objective;
  double squared_error;
};

Cost Evaluate(const Problem& problem, const Split& split, const Weights& weights) {
  Vector squares(problem.x().cols());
  // With r = X - L and e = clip(r), the best S makes lambda_S |S| equal to e (r - e).
  const double products = problem.SumOverColumns([&](Index j) {
    const auto residual = problem.x().col(j).array() - split.low_rank.col(j).array();
    squares[j] = Clip(residual, weights.sparse).square().sum();
    return (Clip(residual, weights.sparse) * residual).sum();
  });
  const Penalty& penalty = SurrogatePenalty(problem.options().surrogate);
  double rank_cost = 0;
  for (int i = 0; i < split.singular_values.size(); ++i) {
    rank_cost +=
        penalty.PlaceWeight(i) * penalty.Value(split.singular_values[i] / weights.threshold);
  }
  const double lambda_l = UnitThresholdWeight(penalty) * weights.threshold * weights.threshold;
  return {products - squares.sum() / 2 + lambda_l * rank_cost, squares.sum()};
}

// A stage ends when a step gains less than this. A loose tolerance needs less settling.
double WorthwhileGain(const Problem& problem, const Cost& cost) {
  const double share = std::clamp(10 * problem.options().tolerance, 1e-3, 1e-2);
  return std::max(share * cost.squared_error, problem.tolerated_squared_error());
}

void WriteSparseOverX(Problem& problem, double bound, Split& split) {
  split.sparse = problem.TakeX();
  const auto residual = split.sparse.array() - split.low_rank.array();
  split.sparse.array() = residual - Clip(residual, bound);
}

}  // namespace

Split SolveNncrpca(Problem& problem) {
  const Shrinkage shrink = MakeShrinkage(problem.options().surrogate);
  SingularShrinker shrinker(problem.pool());
  Schedule schedule(problem);
  Split split{problem.Zeros(), {}, {}};
  Matrix& l = split.low_rank;

  for (int stage = 0;; ++stage) {
    const Weights weights = schedule.Next(l);
    Cost cost = Evaluate(problem, split, weights);
    for (bool settled = false; !settled;) {
      problem.ForEachColumn([&](Index j) {
        l.col(j).array() += Clip(problem.x().col(j).array() - l.col(j).array(), weights.sparse);
      });
      split.singular_values = shrinker.Shrink(l, weights.threshold, shrink);
      problem.FillMissing(l);

      const double before = cost.objective;
      cost = Evaluate(problem, split, weights);
      if (problem.Finished(cost.squared_error, stage, cost.objective)) {
        WriteSparseOverX(problem, weights.sparse, split);
        return split;
      }
      settled = before - cost.objective < WorthwhileGain(problem, cost);
    }
  }
}

}  // namespace rankmask
