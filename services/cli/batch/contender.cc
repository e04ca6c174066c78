#include "services/cli/batch/contender.h"

#include <absl/strings/str_split.h>
#include <nlohmann/json.hpp>

#include "services/cli/batch/timed_solve.h"
#include "services/cli/terminal.h"
#include "solvers/batch/clip_matrix.h"
#include "solvers/solver.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

absl::StatusOr<Outcome> RunBatch(const BatchOptions& options, int mask_threshold, WorkerPool& pool,
                                 const Clip& clip, size_t shown, nlohmann::ordered_json& summary) {
  ASSIGN_OR_RETURN(const Decomposition split,
                   TimedSolve(ClipMatrix(clip.frames), options, pool, summary));
  Outcome outcome{std::vector<BitMask>(clip.frames.size()),
                  ColumnPicture(split.low_rank, static_cast<Index>(shown), clip.frames[0])};
  pool.ParallelFor(static_cast<int>(clip.frames.size()), [&](int i) {
    const Picture& frame = clip.frames[i];
    outcome.masks[i] =
        DifferenceMask(frame, ColumnPicture(split.low_rank, i, frame), mask_threshold);
  });
  return outcome;
}

absl::StatusOr<Outcome> RunOnline(const SolverOptions& options, WorkerPool& pool, const Clip& clip,
                                  size_t shown, nlohmann::ordered_json& summary) {
  ProgressBar progress(options.method, std::ssize(clip.frames));
  const Stopwatch stopwatch;
  ASSIGN_OR_RETURN(const auto solver, MakeSolver(options, clip.frames[0].size(), &pool));
  Outcome outcome;
  StepSummary step;
  for (size_t i = 0; i < clip.frames.size(); ++i) {
    step = solver->Step(clip.frames[i], clip.seconds[i], outcome.masks.emplace_back());
    if (i == shown) outcome.background = solver->Background();
    progress.Update(std::ssize(outcome.masks));
  }
  stopwatch.Report(summary);
  summary["rank"] = Rounded(step.mean_rank);
  return outcome;
}

}  // namespace

absl::StatusOr<Contender> MakeContender(const std::string& name, BatchArgs args, WorkerPool& pool) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(name, absl::MaxSplits(':', 1));
  if (!parts.second.empty()) args.surrogate = parts.second;

  if (const std::optional<std::string> method = ChoiceRule(SolverNames()).parse(parts.first)) {
    SolverOptions options;
    options.method = *method;
    if (!args.surrogate.empty()) {
      RETURN_IF_ERROR(ApplySetting(SolverSettings(), "surrogate", args.surrogate, options));
    }
    return Contender{name, [](Index, Index) { return 0.0; },
                     std::bind_front(RunOnline, options, std::ref(pool))};
  }
  if (!ChoiceRule(BatchSolverNames()).parse(parts.first)) {
    std::vector<std::string> names = BatchSolverNames();
    for (const std::string& online : SolverNames()) names.push_back(online);
    return BadValueError("solver", parts.first, ChoiceRule(names).allowed);
  }
  ASSIGN_OR_RETURN(const BatchOptions options,
                   ChooseOptions(BatchOptions::ForVideo(), args, parts.first));
  return Contender{name,
                   [options, threads = pool.threads()](Index rows, Index columns) {
                     return DecompositionBytes(options, rows, columns, threads);
                   },
                   std::bind_front(RunBatch, options, args.mask_threshold, std::ref(pool))};
}

}  // namespace rankmask
