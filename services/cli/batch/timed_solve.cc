#include "services/cli/batch/timed_solve.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "pipeline/frame.h"
#include "services/cli/terminal.h"
#include "solvers/status_macros.h"
#include "solvers/text.h"

namespace rankmask {

absl::StatusOr<BatchOptions> ChooseOptions(BatchOptions defaults, const BatchArgs& args,
                                           const std::string& solver) {
  for (const std::string& assignment : args.assignments) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(assignment, absl::MaxSplits('=', 1));
    RETURN_IF_ERROR(ApplySetting(BatchSettings(), Normalised(parts.first), parts.second, defaults));
  }
  if (!args.surrogate.empty()) {
    RETURN_IF_ERROR(ApplySetting(BatchSettings(), "surrogate", args.surrogate, defaults));
  }
  if (!solver.empty()) RETURN_IF_ERROR(ApplySetting(BatchSettings(), "solver", solver, defaults));
  return defaults;
}

void Stopwatch::Report(nlohmann::ordered_json& summary) const {
  summary["seconds"] = Rounded(ToSeconds(std::chrono::steady_clock::now() - start_));
  summary["cpu_seconds"] = Rounded(static_cast<double>(std::clock() - cpu_start_) / CLOCKS_PER_SEC);
}

absl::StatusOr<Decomposition> TimedSolve(Matrix x, const BatchOptions& options, WorkerPool& pool,
                                         nlohmann::ordered_json& summary) {
  absl::StatusOr<Decomposition> result;
  {
    // The error falls about geometrically, so its logarithm measures the way to the tolerance.
    ProgressBar progress(options.solver, 100, "of 100");
    const Stopwatch stopwatch;
    result = Decompose(std::move(x), options, &pool, [&](const Iteration& iteration) {
      const double share = std::log(iteration.relative_error) / std::log(options.tolerance);
      progress.Update(std::lround(100 * std::clamp(share, 0.0, 1.0)));
    });
    stopwatch.Report(summary);
  }
  RETURN_IF_ERROR(result.status());
  summary["iterations"] = result->iterations;
  summary["rank"] = result->rank;
  summary["relative_error"] = result->relative_error;
  summary["rmse"] = result->rmse;
  summary["converged"] = result->converged;
  if (!result->converged) {
    PrintNotice(
        fmt::format("{} stopped short of the tolerance after {} iterations; raise max_iterations",
                    options.solver, result->iterations));
  }
  return result;
}

}  // namespace rankmask
