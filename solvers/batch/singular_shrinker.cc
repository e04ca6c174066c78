#include "solvers/batch/singular_shrinker.h"

#include <algorithm>

namespace rankmask {
namespace {

constexpr Index kSpareVectors = 4;
constexpr int kPowerStepsFromRandom = 3;

Matrix SideBySide(const Matrix& left, const Matrix& right) {
  Matrix both(right.rows(), left.cols() + right.cols());
  if (left.cols() > 0) both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

Vector ShrinkValues(const Vector& values, double threshold, const Shrinkage& shrink) {
  Vector shrunk(values.size());
  int kept = 0;
  for (; kept < values.size(); ++kept) {
    shrunk[kept] = threshold * shrink(values[kept] / threshold, kept);
    if (shrunk[kept] <= 0) break;
  }
  return shrunk.head(kept);
}

}  // namespace

Vector SingularShrinker::Shrink(Matrix& z, double threshold, const Shrinkage& shrink) {
  if (z.rows() >= z.cols()) return ShrinkTall(z, threshold, shrink);
  z.transposeInPlace();
  Vector values = ShrinkTall(z, threshold, shrink);
  z.transposeInPlace();
  return values;
}

Vector SingularShrinker::ShrinkTall(Matrix& z, double threshold, const Shrinkage& shrink) {
  Spectrum spectrum;
  Vector shrunk;
  for (Index width = std::max(left_.cols(), kSpareVectors);; width *= 3) {
    // The small basis costs about 12 * width^2 + 6 * width * columns for each row.
    if (6 * width > z.cols()) {
      spectrum = RightSpectrum(z, pool_);
      shrunk = ShrinkValues(spectrum.values, threshold, shrink);
      const Index carried = std::min(shrunk.size() + kSpareVectors, z.cols());
      Multiply(z, spectrum.vectors.leftCols(carried), left_, pool_);
      break;
    }
    spectrum = LeadingSpectrum(z, width);
    shrunk = ShrinkValues(spectrum.values.head(left_.cols()), threshold, shrink);
    if (shrunk.size() < width - 1) break;
  }
  const Index rank = shrunk.size();
  kept_right_ = spectrum.vectors.leftCols(rank);
  const Vector factors = shrunk.cwiseQuotient(spectrum.values.head(rank));
  left_.conservativeResize(Eigen::NoChange, std::min(left_.cols(), rank + kSpareVectors));
  Matrix coefficients = Matrix::Zero(left_.cols(), z.cols());
  coefficients.topRows(rank) = factors.asDiagonal() * kept_right_.transpose();
  Multiply(left_, coefficients, z, pool_);
  return shrunk;
}

Spectrum SingularShrinker::LeadingSpectrum(const Matrix& z, Index width) {
  const Index lacking = width - left_.cols();
  if (lacking > 0) {
    left_ = SideBySide(left_, Times(z, GaussianMatrix(z.cols(), lacking, random_), pool_));
  }
  Spectrum spectrum;
  for (int step = 0; step < (lacking > 0 ? kPowerStepsFromRandom : 1); ++step) {
    const Matrix basis = Orthonormalise(SideBySide(kept_right_, TransposeTimes(z, left_, pool_)));
    const Matrix projected = Times(z, basis, pool_);
    spectrum = RightSpectrum(projected, pool_);
    Multiply(projected, spectrum.vectors.leftCols(std::min(width, basis.cols())), left_, pool_);
    spectrum.vectors = Times(basis, spectrum.vectors);
  }
  return spectrum;
}

}  // namespace rankmask
