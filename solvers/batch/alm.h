#pragma once

#include <cstdint>

#include "solvers/batch/problem.h"

namespace rankmask {

enum class SparseNorm : uint8_t {
  kEntries,  // l1
  kColumns,  // l2,1: the sum of the columns' lengths.
};

struct AlmPlan {
  SparseNorm sparse_norm = SparseNorm::kEntries;
  double first_bound = 0;       // lambda / mu at the start.
  double growth = 0;            // Of mu, in each iteration.
  double first_multiplier = 0;  // Y / mu starts at this multiple of X.
};

// Replaces Z by the next L, given lambda / mu, and returns its singular values.
using LowRankStep = absl::FunctionRef<Vector(Matrix& z, double bound)>;

// The inexact augmented Lagrangian method for
//
//   min  penalty(L) + lambda |S|   subject to   X = L + S
//
//   S <- shrink(X - L + Y / mu, lambda / mu)
//   L <- step(X - S + Y / mu)
//   Y <- Y + mu (X - L - S),   mu <- growth * mu
//
// `after_step`, if given, sees each L once the missing entries are filled from it.
Split RunAlm(Problem& problem, const AlmPlan& plan, LowRankStep step,
             const std::function<void(const Matrix&)>& after_step = {});

double SpectralNorm(const Problem& problem);

}  // namespace rankmask
