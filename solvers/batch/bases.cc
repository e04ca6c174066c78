#include "solvers/batch/bases.h"

#include <algorithm>

#include <opencv2/core.hpp>

namespace rankmask {

Spectrum RightSpectrum(const Matrix& a, WorkerPool* pool) {
  constexpr double kResolution = 1e-7;
  const auto size = static_cast<int>(a.cols());
  Spectrum spectrum{Vector(size), Matrix(size, size)};
  if (size == 0) return spectrum;
  Matrix gram = TransposeTimes(a, a, pool);
  // OpenCV's rows are Eigen's columns, and it writes into these headers in place.
  cv::eigen(cv::Mat(size, size, CV_64F, gram.data()),
            cv::Mat(size, 1, CV_64F, spectrum.values.data()),
            cv::Mat(size, size, CV_64F, spectrum.vectors.data()));
  const double floor = kResolution * kResolution * spectrum.values[0];
  for (double& value : spectrum.values) value = value > floor ? std::sqrt(value) : 0;
  return spectrum;
}

Matrix Orthonormalise(Matrix columns) {
  constexpr double kNegligible = 1e-13;
  Index kept = 0;
  for (Index j = 0; j < columns.cols(); ++j) {
    Vector column = columns.col(j);
    const double length = column.stableNorm();
    if (length == 0) continue;
    column /= length;
    // The second pass removes what rounding left of the first.
    for (int pass = 0; pass < 2; ++pass) {
      for (Index i = 0; i < kept; ++i) column -= columns.col(i).dot(column) * columns.col(i);
    }
    if (column.norm() > kNegligible) columns.col(kept++) = column.normalized();
  }
  columns.conservativeResize(Eigen::NoChange, kept);
  return columns;
}

Matrix PolarFactor(const Matrix& a) {
  const Spectrum spectrum = RightSpectrum(a);
  const Vector inverses = spectrum.values.unaryExpr([](double s) { return s > 0 ? 1 / s : 0; });
  return Times(a, Times(spectrum.vectors * inverses.asDiagonal(), spectrum.vectors.transpose()));
}

Matrix PrincipalAxes(const Matrix& a, Index count) {
  const Spectrum spectrum = RightSpectrum(a);
  const Index rank = (spectrum.values.array() > 0).count();
  return Orthonormalise(Times(a, spectrum.vectors.leftCols(std::min(count, rank))));
}

Matrix GaussianMatrix(Index rows, Index columns, std::mt19937& random) {
  std::normal_distribution<double> normal;
  Matrix matrix(rows, columns);
  std::generate_n(matrix.data(), matrix.size(), [&] { return normal(random); });
  return matrix;
}

double Quantile(Vector values, double share) {
  const Index place =
      std::min(static_cast<Index>(share * static_cast<double>(values.size())), values.size() - 1);
  std::nth_element(values.data(), values.data() + place, values.data() + values.size());
  return values[place];
}

double RobustDeviation(const Vector& samples) { return 1.4826 * Quantile(samples.cwiseAbs(), 0.5); }

}  // namespace rankmask
