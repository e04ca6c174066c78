#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <string>

#include "services/cli/batch/clip.h"
#include "solvers/mask/bit_mask.h"
#include "solvers/worker_pool.h"

namespace rankmask {

// A solver's result on a clip.
struct Outcome {
  std::vector<BitMask> masks;
  Picture background;  // At the frame that was asked for.
};

// A batch or an online solver, as compare runs it.
struct Contender {
  std::string name;
  MemoryNeed need;
  // Adds its measures to `summary`.
  std::function<absl::StatusOr<Outcome>(const Clip&, size_t shown_frame,
                                        nlohmann::ordered_json& summary)>
      run;
};

// `name` is SOLVER or SOLVER:SURROGATE. `pool` outlives the result.
absl::StatusOr<Contender> MakeContender(const std::string& name, BatchArgs args, WorkerPool& pool);

}  // namespace rankmask
