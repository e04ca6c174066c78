#include "solvers/solver.h"

#include <fmt/format.h>

#include <array>

#include "solvers/frame_limits.h"
#include "solvers/rivals/rival_solver.h"
#include "solvers/status_macros.h"
#include "solvers/tiled/tiled_solver.h"

namespace rankmask {
namespace {

struct Method {
  std::string_view name;
  std::unique_ptr<Solver> (*make)(const SolverOptions&, cv::Size, WorkerPool*);
};

constexpr std::array kMethods = {
    Method{"tiled", MakeTiledSolver},
    Method{"gosus", MakeGosusSolver},
    Method{"mod-reprocs", MakeModReprocsSolver},
};

}  // namespace

std::vector<std::string> SolverNames() {
  std::vector<std::string> names;
  names.reserve(kMethods.size());
  for (const Method& method : kMethods) names.emplace_back(method.name);
  return names;
}

absl::StatusOr<std::unique_ptr<Solver>> MakeSolver(const SolverOptions& options, cv::Size size,
                                                   WorkerPool* pool) {
  RETURN_IF_ERROR(Validate(options));
  if (size.empty()) {
    return absl::InvalidArgumentError(
        fmt::format("a frame of {}x{} has no pixels", size.width, size.height));
  }
  if (const absl::Status status = CheckFrameSize(size); !status.ok()) {
    return absl::InvalidArgumentError(status.message());
  }
  for (const Method& method : kMethods) {
    if (method.name == options.method) return method.make(options, size, pool);
  }
  return BadValueError("method", options.method, ChoiceRule(SolverNames()).allowed);
}

}  // namespace rankmask
