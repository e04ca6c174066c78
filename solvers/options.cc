#include "solvers/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/penalties/surrogate.h"
#include "solvers/solver.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

absl::Status CheckSpelling(std::string_view key, const std::string& name,
                           const std::vector<std::string>& names) {
  if (std::find(names.begin(), names.end(), name) != names.end()) return absl::OkStatus();
  return BadValueError(key, name, ChoiceRule(names).allowed);
}

}  // namespace

const std::vector<Setting<SolverOptions>>& SolverSettings() {
  using O = SolverOptions;
  static const std::vector<Setting<O>> kSettings = {
      Declare("sensitivity", &O::sensitivity, NumberRule(0, 1),
              "Higher finds fainter objects and raises more false alarms."),
      Declare("smallest_object_percent", &O::smallest_object_percent, NumberRule(0, 50),
              "Objects that cover less than this percentage of the picture are dropped."),
      Declare("hold_seconds", &O::hold_seconds, NumberOrNeverRule(0.5, 604800),
              "How long a stopped object stays in the mask before it becomes background."),
      Declare("ignore", &O::ignore,
              ValueRule<std::vector<Polygon>>{PolygonRule(), ParsePolygons, FormatPolygons},
              "Areas left out of the fit and of the mask."),
      Declare("method", &O::method, ChoiceRule(SolverNames()), "The online solver."),
      Declare("surrogate", &O::surrogate, ChoiceRule(SurrogateNames()),
              "The rank surrogate that shrinks singular values."),
      Declare("max_rank", &O::max_rank, IntegerRule(0, 8), "The most basis vectors in a tile."),
      Declare("window_length", &O::window_length, IntegerRule(4, 32),
              "Sampled frames in a sliding window."),
      Declare("window_hop", &O::window_hop, IntegerRule(1, 32),
              "Sampled frames from one window to the next; at most the window's length."),
  };
  return kSettings;
}

absl::Status Validate(const SolverOptions& options) {
  RETURN_IF_ERROR(CheckSettings(SolverSettings(), options));
  // The table forgives capitals and spaces in text, but these fields are looked up as they are.
  RETURN_IF_ERROR(CheckSpelling("method", options.method, SolverNames()));
  RETURN_IF_ERROR(CheckSpelling("surrogate", options.surrogate, SurrogateNames()));
  if (options.window_hop > options.window_length) {
    return BadValueError("window_hop", std::to_string(options.window_hop),
                         fmt::format("1 to {}, the window_length", options.window_length));
  }
  return absl::OkStatus();
}

bool CanRetune(const SolverOptions& from, const SolverOptions& to) {
  return from.method == to.method && from.max_rank == to.max_rank &&
         from.window_length == to.window_length && from.window_hop == to.window_hop;
}

}  // namespace rankmask
