#pragma once

#include <opencv2/core/utility.hpp>

#include "pipeline/workers.h"
#include "solvers/worker_pool.h"

namespace rankmask {

// The pool for --threads, where 0 asks for the CPUs available.
inline WorkerPool StartPool(int threads) {
  cv::setNumThreads(0);  // OpenCV would add threads of its own.
  return WorkerPool(threads > 0 ? threads : AvailableCores());
}

}  // namespace rankmask
