// DLPCA, as reconstructed, has a projection W and a recovery matrix U, both orthonormal:
//
//   min  J = sum |x_i - U W^T x_i| / sum |W^T x_i|
//
//   C = sum x_i x_i^T / |x_i - U W^T x_i|,   K = sum x_i x_i^T W / |W^T x_i|
//   W <- polar((b I - C) W + C U + J K),   b >= the largest eigenvalue of C
//   U <- polar(C W)

#include "solvers/batch/background/robust_subspace.h"
#include "solvers/batch/bases.h"

namespace rankmask {
namespace {

constexpr int kMaxIterations = 200;
constexpr double kSettledShare = 1e-6;
constexpr double kLengthFloor = 1e-6;  // As a share of the samples' mean length.

// sum weight_i x_i x_i^T, times `vectors`.
Matrix ScatterTimes(const Matrix& samples, const Vector& weights, const Matrix& vectors) {
  return Times(samples, weights.asDiagonal() * TransposeTimes(samples, vectors));
}

}  // namespace

Matrix FitDlpca(const Matrix& samples, Index rank) {
  const Vector lengths = samples.colwise().norm();
  const double floor = kLengthFloor * lengths.mean();
  if (floor == 0) return {samples.rows(), 0};
  // The objective has local minima. Starting from the samples' directions keeps a few long ones
  // from choosing the first subspace.
  Matrix w = PrincipalAxes(samples * lengths.cwiseMax(floor).cwiseInverse().asDiagonal(), rank);
  Matrix u = w;
  double previous = 0;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    const Matrix projections = TransposeTimes(w, samples);
    const Vector kept = projections.colwise().norm().cwiseMax(floor);
    const Vector lost = (samples - Times(u, projections)).colwise().norm().cwiseMax(floor);
    const double ratio = lost.sum() / kept.sum();
    if (std::abs(previous - ratio) <= kSettledShare * ratio) break;
    previous = ratio;

    const Vector d = lost.cwiseInverse();
    const double trace_of_c = d.dot(lengths.cwiseAbs2());
    w = PolarFactor(trace_of_c * w + ScatterTimes(samples, d, u - w) +
                    ratio * ScatterTimes(samples, kept.cwiseInverse(), w));
    u = PolarFactor(ScatterTimes(samples, d, w));
  }
  return Orthonormalise(u);
}

}  // namespace rankmask
