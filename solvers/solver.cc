#include "solvers/solver.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "solvers/rivals/rival_solver.h"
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
  if (absl::Status status = Validate(options); !status.ok()) return status;
  if (size.empty() || std::max(size.width, size.height) > kMaxFrameSide ||
      size.area() > kMaxFramePixels) {
    return absl::InvalidArgumentError(
        fmt::format("the frame is {}x{}; the limits are {} pixels a side and {} in all", size.width,
                    size.height, kMaxFrameSide, kMaxFramePixels));
  }
  for (const Method& method : kMethods) {
    if (method.name == options.method) return method.make(options, size, pool);
  }
  return BadValueError("method", options.method, ChoiceRule(SolverNames()).allowed);
}

}  // namespace rankmask
