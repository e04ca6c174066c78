// HR-PCA alternates PCA with the removal of one sample, drawn with a probability proportional to
// its squared projection. A wild sample that bends the subspace is therefore soon gone. The answer
// is the subspace with the largest trimmed variance, which wild samples cannot raise.

#include <algorithm>
#include <numeric>

#include "solvers/batch/background/robust_subspace.h"
#include "solvers/batch/bases.h"

namespace rankmask {
namespace {

double TrimmedVariance(Vector squares, Index trusted) {
  std::nth_element(squares.data(), squares.data() + trusted - 1, squares.data() + squares.size());
  return squares.head(trusted).sum();
}

}  // namespace

Matrix FitHrpca(const Matrix& samples, Index rank) {
  const Index trusted = samples.cols() / 2 + 1;
  std::vector<Index> survivors(samples.cols());
  std::iota(survivors.begin(), survivors.end(), 0);
  std::mt19937 random(1);
  Matrix best(samples.rows(), 0);
  double best_variance = 0;
  while (std::ssize(survivors) >= trusted) {
    const Matrix basis = PrincipalAxes(samples(Eigen::all, survivors), rank);
    if (basis.cols() == 0) break;
    const Vector squares = TransposeTimes(samples, basis).rowwise().squaredNorm();
    if (const double variance = TrimmedVariance(squares, trusted); variance > best_variance) {
      best = basis;
      best_variance = variance;
    }
    const Vector odds = squares(survivors);
    survivors.erase(survivors.begin() +
                    std::discrete_distribution<int>(odds.begin(), odds.end())(random));
  }
  return best;
}

}  // namespace rankmask
