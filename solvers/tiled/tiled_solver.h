#pragma once

#include <memory>

#include "solvers/solver.h"

namespace rankmask {

// The default solver: a low-rank model for each tile, learned over sliding windows.
std::unique_ptr<Solver> MakeTiledSolver(const SolverOptions& options, cv::Size size,
                                        WorkerPool* pool);

}  // namespace rankmask
