#pragma once

#include <Eigen/Core>

#include <opencv2/core/mat.hpp>

#include "solvers/penalties/surrogate.h"

namespace rankmask {

// A whole frame as one vector: its Y, U and V planes, each at the size of the working grid.
using FrameVector = Eigen::VectorXf;
inline constexpr int kFramePlanes = 3;

// The directions in which a scene varies about its mean.
struct FrameSubspace {
  Eigen::MatrixXf basis;    // Orthonormal columns.
  Eigen::VectorXf spreads;  // The singular value of each.

  Eigen::VectorXf Coefficients(const FrameVector& x) const;
  // x -= basis * coefficients
  void Subtract(const Eigen::VectorXf& coefficients, FrameVector& x) const;

  // Becomes the SVD of [fade * basis * spreads, window], with its singular values shrunk at the
  // edge of this much noise in each entry.
  void Absorb(const Eigen::MatrixXf& window, float noise, const Shrinkage& shrink, int max_rank);
};

// A header on one plane of a vector.
cv::Mat PlaneOf(FrameVector& x, int plane, cv::Size grid);

// Each pixel's squared length over the three planes.
inline auto PixelEnergy(const FrameVector& x) {
  const Eigen::Index pixels = x.size() / kFramePlanes;
  return x.head(pixels).array().square() + x.segment(pixels, pixels).array().square() +
         x.tail(pixels).array().square();
}

}  // namespace rankmask
