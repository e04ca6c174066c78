#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json_fwd.hpp>

#include <chrono>
#include <ctime>
#include <string>

#include "services/cli/batch/batch_args.h"
#include "solvers/batch/decompose.h"
#include "solvers/worker_pool.h"

namespace rankmask {

// `defaults` with --set applied, then the surrogate, and then `solver` unless it is empty.
absl::StatusOr<BatchOptions> ChooseOptions(BatchOptions defaults, const BatchArgs& args,
                                           const std::string& solver);

class Stopwatch {
 public:
  // Adds `seconds` and `cpu_seconds`.
  void Report(nlohmann::ordered_json& summary) const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::clock_t cpu_start_ = std::clock();
};

// Decompose with a progress bar. Adds the paper's measures to `summary`.
absl::StatusOr<Decomposition> TimedSolve(Matrix x, const BatchOptions& options, WorkerPool& pool,
                                         nlohmann::ordered_json& summary);

}  // namespace rankmask
