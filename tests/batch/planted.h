#pragma once

#include <cmath>
#include <random>

#include "solvers/batch/bases.h"

namespace rankmask {

// A random matrix of this rank, with entries of about size 1.
inline Matrix PlantLowRank(Index rows, Index columns, Index rank, std::mt19937& random) {
  const Matrix left = GaussianMatrix(rows, rank, random) / std::sqrt(static_cast<double>(rank));
  return Times(left, GaussianMatrix(rank, columns, random));
}

inline double RelativeError(const Matrix& found, const Matrix& truth) {
  return (found - truth).norm() / truth.norm();
}

}  // namespace rankmask
