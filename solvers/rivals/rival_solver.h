#pragma once

#include <memory>

#include "solvers/solver.h"

namespace rankmask {

// Published online methods that track one subspace of whole frames, for comparison.
std::unique_ptr<Solver> MakeGosusSolver(const SolverOptions& options, cv::Size size,
                                        WorkerPool* pool);
std::unique_ptr<Solver> MakeModReprocsSolver(const SolverOptions& options, cv::Size size,
                                             WorkerPool* pool);

}  // namespace rankmask
