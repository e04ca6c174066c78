#include "solvers/batch/background/robust_subspace.h"

#include <algorithm>

#include "solvers/batch/bases.h"

namespace rankmask {
namespace {

constexpr Index kMaxRank = 3;  // Enough for the slow changes of light on a still scene.
constexpr Index kFramesPerRank = 5;
constexpr double kPlausibleDeviations = 3;
// A frame's misfit is the error that 40% of it exceeds, so that objects alone do not raise it.
constexpr double kMisfitQuantile = 0.6;
constexpr double kDamageFactor = 4;       // Times the median frame's misfit.
constexpr double kLeastDamageLevels = 8;  // Grey levels.

}  // namespace

std::vector<std::string> FrameFilterNames() { return {"hrpca", "dlpca", "none"}; }

Vector MedianColumn(const Matrix& columns) {
  Vector median(columns.rows());
  for (Index i = 0; i < columns.rows(); ++i) median[i] = Quantile(columns.row(i), 0.5);
  return median;
}

std::vector<bool> FindDamagedFrames(const Matrix& frames, std::string_view filter) {
  std::vector<bool> damaged(frames.cols());
  if (filter == "none" || frames.cols() < 3) return damaged;
  const Matrix centred = frames.colwise() - MedianColumn(frames);
  const Index rank = std::min(kMaxRank, frames.cols() / kFramesPerRank);
  const Matrix basis = (filter == "dlpca" ? FitDlpca : FitHrpca)(centred, rank);

  // A flash lies along the direction of ordinary changes of light, only much further out.
  Matrix coefficients = TransposeTimes(basis, centred);
  for (Index axis = 0; axis < basis.cols(); ++axis) {
    const double limit = kPlausibleDeviations * RobustDeviation(coefficients.row(axis));
    coefficients.row(axis) = coefficients.row(axis).cwiseMax(-limit).cwiseMin(limit);
  }
  const Matrix errors = (centred - Times(basis, coefficients)).cwiseAbs();
  Vector misfits(frames.cols());
  for (Index j = 0; j < frames.cols(); ++j) misfits[j] = Quantile(errors.col(j), kMisfitQuantile);

  const double limit = std::max(kDamageFactor * Quantile(misfits, 0.5), kLeastDamageLevels);
  for (Index j = 0; j < frames.cols(); ++j) damaged[j] = misfits[j] > limit;
  return damaged;
}

}  // namespace rankmask
