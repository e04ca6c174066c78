#include "solvers/rivals/frame_subspace.h"

#include <algorithm>
#include <cmath>

#include <opencv2/core.hpp>

namespace rankmask {

Eigen::VectorXf FrameSubspace::Coefficients(const FrameVector& x) const {
  Eigen::VectorXf coefficients(basis.cols());
  for (Eigen::Index k = 0; k < basis.cols(); ++k) coefficients[k] = basis.col(k).dot(x);
  return coefficients;
}

void FrameSubspace::Subtract(const Eigen::VectorXf& coefficients, FrameVector& x) const {
  for (Eigen::Index k = 0; k < basis.cols(); ++k) x -= coefficients[k] * basis.col(k);
}

void FrameSubspace::Absorb(const Eigen::MatrixXf& window, float noise, const Shrinkage& shrink,
                           int max_rank) {
  constexpr float kFade = 0.9F;
  constexpr double kEdgeMargin = 1.5;
  const auto count = static_cast<int>(basis.cols() + window.cols());
  Eigen::MatrixXf both(window.rows(), count);
  for (Eigen::Index k = 0; k < basis.cols(); ++k) both.col(k) = kFade * spreads[k] * basis.col(k);
  both.rightCols(window.cols()) = window;

  cv::Mat_<double> gram(count, count);
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j <= i; ++j) gram(i, j) = gram(j, i) = both.col(i).dot(both.col(j));
  }
  cv::Mat_<double> squares;
  cv::Mat_<double> vectors;
  cv::eigen(gram, squares, vectors);

  const double edge = kEdgeMargin * noise * (std::sqrt(window.rows()) + std::sqrt(count));
  basis.setZero(window.rows(), std::min(max_rank, count));
  spreads.resize(basis.cols());
  int rank = 0;
  for (; rank < basis.cols(); ++rank) {
    const double value = std::sqrt(std::max(squares(rank), 0.0));
    spreads[rank] = static_cast<float>(edge * shrink(value / edge, rank));
    if (spreads[rank] <= 0) break;
    for (int j = 0; j < count; ++j) {
      basis.col(rank) += static_cast<float>(vectors(rank, j) / value) * both.col(j);
    }
  }
  basis.conservativeResize(Eigen::NoChange, rank);
  spreads.conservativeResize(rank);
}

cv::Mat PlaneOf(FrameVector& x, int plane, cv::Size grid) {
  return {grid, CV_32FC1, x.data() + static_cast<ptrdiff_t>(plane) * grid.area()};
}

}  // namespace rankmask
