#include "services/cli/run_command.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "pipeline/address.h"
#include "pipeline/engine.h"
#include "pipeline/recording.h"
#include "pipeline/scaling.h"
#include "services/cli/assignments.h"
#include "services/cli/output_file.h"
#include "services/cli/run_outputs.h"
#include "services/cli/start_pool.h"
#include "services/cli/terminal.h"
#include "services/state/state_file.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

std::atomic<bool> interrupted = false;

// The first signal lets the run finish its files; a second one kills it.
void CatchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

struct Tally {
  int64_t frames = 0;
  cv::Size size;
  int64_t first_epoch = 0;
  int64_t last_epoch = 0;
  int64_t motion_events = 0;
  int64_t scene_changes = 0;
  int64_t degraded_frames = 0;
  double foreground_ratios = 0;
  double ranks = 0;
  double solve_seconds = 0;

  void Add(const Result& result) {
    if (frames++ == 0) first_epoch = result.epoch;
    last_epoch = result.epoch;
    size = result.mask.size();
    for (const Event& event : result.events) {
      if (event.kind == EventKind::kMotionStarted && event.zone.empty()) ++motion_events;
      if (event.kind == EventKind::kSceneChanged) ++scene_changes;
    }
    if (result.state == CameraState::kDegraded) ++degraded_frames;
    foreground_ratios += result.summary.foreground_ratio;
    ranks += result.summary.mean_rank;
    solve_seconds += result.solve_seconds;
  }
};

std::string SummaryLine(const RunArgs& args, const RecordingReader& reader, const Tally& tally,
                        double seconds) {
  const auto frames = static_cast<double>(std::max<int64_t>(tally.frames, 1));
  return JsonLine({{"source", RedactAddress(args.source)},
                   {"frames", tally.frames},
                   {"width", tally.size.width},
                   {"height", tally.size.height},
                   {"fps", Rounded(reader.info().fps)},
                   {"fps_assumed", reader.info().fps_assumed},
                   {"motion_events", tally.motion_events},
                   {"scene_changes", tally.scene_changes},
                   {"epochs", tally.last_epoch - tally.first_epoch + 1},
                   {"degraded_frames", tally.degraded_frames},
                   {"warnings", reader.warnings()},
                   {"mean_foreground_ratio", Rounded(tally.foreground_ratios / frames)},
                   {"mean_rank", Rounded(tally.ranks / frames)},
                   {"solver_ms_per_frame", Rounded(1000 * tally.solve_seconds / frames)},
                   {"seconds", Rounded(seconds)}});
}

absl::Status LoadModel(const std::string& path, Engine& engine) {
  ASSIGN_OR_RETURN(const std::string model, LoadStateFile(kModelFile, path));
  const absl::Status status = engine.LoadModel(model);
  if (status.ok()) return status;
  return {status.code(), fmt::format("cannot use {}: {}", path, std::string(status.message()))};
}

// A camera would relearn. Here the user named the model, and may be about to save over it.
absl::Status CheckModelFits(const std::string& path, const Engine& engine, cv::Size analysis) {
  const cv::Size model = engine.Background().size();
  if (path.empty() || model == analysis) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("cannot use {}: it is for {}x{} frames, not {}x{}", path, model.width,
                  model.height, analysis.width, analysis.height));
}

absl::Status SaveModel(const std::string& path, const Engine& engine) {
  const std::string model = engine.SaveModel();
  if (model.empty()) {
    return absl::FailedPreconditionError("the recording is too short to leave a model to save");
  }
  return SaveStateFile(kModelFile, path, model);
}

absl::Status ProcessFrames(const RunArgs& args, std::optional<Frame> frame, RecordingReader& reader,
                           Engine& engine, RunOutputs& outputs, Tally& tally) {
  const int64_t estimate = reader.info().frame_estimate;
  const bool limited = args.frames > 0 && (estimate == 0 || args.frames < estimate);
  ProgressBar progress(RedactAddress(args.source), limited ? args.frames : estimate);
  for (; frame; frame = reader.Next()) {
    ASSIGN_OR_RETURN(const ResultPtr result, engine.Process(*std::move(frame)));
    RETURN_IF_ERROR(outputs.Write(*result));
    tally.Add(*result);
    progress.Update(limited ? tally.frames : result->frame.sequence);
    if (interrupted || tally.frames == args.frames) return absl::OkStatus();
  }
  return reader.status();
}

}  // namespace

absl::Status RunCommand(const RunArgs& args) {
  const SteadyClock::time_point start = SteadyClock::now();
  ASSIGN_OR_RETURN(const CameraOptions options, OptionsFromAssignments(args.assignments));
  RETURN_IF_ERROR(RunOutputs::Check(args));
  WorkerPool pool = StartPool(args.threads);
  ASSIGN_OR_RETURN(const auto engine, Engine::Create(options, &pool));
  if (!args.load_model.empty()) RETURN_IF_ERROR(LoadModel(args.load_model, *engine));
  ASSIGN_OR_RETURN(const auto reader,
                   RecordingReader::Open(args.source, options.input, options.max_fps));
  std::optional<Frame> first = reader->Next();
  if (!first) return absl::InvalidArgumentError(RedactAddress(args.source) + " holds no frames");
  const cv::Size analysis = FitWithin(first->picture.size(), options.max_width, options.max_height);
  RETURN_IF_ERROR(CheckModelFits(args.load_model, *engine, analysis));
  ASSIGN_OR_RETURN(RunOutputs outputs, RunOutputs::Create(args, reader->info().fps));

  CatchInterrupts();
  Tally tally;
  // Whatever ends the run, the work so far is kept. Update keeps the first failure.
  absl::Status status = ProcessFrames(args, std::move(first), *reader, *engine, outputs, tally);
  status.Update(outputs.Finish(engine->EndMotion()));
  if (!args.save_model.empty()) status.Update(SaveModel(args.save_model, *engine));
  RETURN_IF_ERROR(status);

  RETURN_IF_ERROR(Print(SummaryLine(args, *reader, tally, ToSeconds(SteadyClock::now() - start))));
  if (interrupted)
    return absl::CancelledError(fmt::format("stopped after {} frames", tally.frames));
  return absl::OkStatus();
}

}  // namespace rankmask
