#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>
#include <vector>

#include "solvers/batch/products.h"
#include "solvers/setting.h"

namespace rankmask {

// BatchSettings gives each field's range and meaning. The defaults suit a matrix of numbers.
struct BatchOptions {
  static BatchOptions ForVideo();

  std::string solver = "nncrpca";
  std::string surrogate = "auto";
  double tolerance = 1e-8;
  int max_iterations = 2000;
  double rank_weight = 1;
  std::string sparse_norm = "l1";
  int rank = 0;
  double sparsity = 0.1;

  // Gross errors come in patches that last, as objects in video do, and not one by one.
  bool errors_cluster = false;
};

const std::vector<Setting<BatchOptions>>& BatchSettings();
std::vector<std::string> BatchSolverNames();

struct Iteration {
  int stage = 0;         // The objective's weights change only from one stage to the next.
  double objective = 0;  // Only methods that descend report one.
  double relative_error = 0;
};
using IterationObserver = std::function<void(const Iteration&)>;

// X = L + S, but for a small error. S is zero where X is missing.
struct Decomposition {
  Matrix low_rank;
  Matrix sparse;
  int iterations = 0;
  bool converged = true;      // False if max_iterations ended the run.
  int rank = 0;               // Singular values of L above 1e-6 of the largest.
  double relative_error = 0;  // |X - L - S| / |X| in the Frobenius norm, over observed entries.
  double rmse = 0;            // Of X - L - S, in the units of X.
};

// Splits `x`, in which NaN marks a missing entry. `pool` may be null.
absl::StatusOr<Decomposition> Decompose(Matrix x, const BatchOptions& options,
                                        WorkerPool* pool = nullptr,
                                        const IterationObserver& observer = {});

// An estimate of the memory that Decompose needs, `x` included. `options` are valid.
double DecompositionBytes(const BatchOptions& options, Index rows, Index columns, int threads);

}  // namespace rankmask
