#include <nlohmann/json.hpp>

#include "pipeline/codecs/colour.h"
#include "pipeline/codecs/png.h"
#include "services/cli/batch/clip.h"
#include "services/cli/batch/timed_solve.h"
#include "services/cli/output_file.h"
#include "services/cli/start_pool.h"
#include "services/cli/terminal.h"
#include "solvers/batch/background/empty_scene.h"
#include "solvers/batch/background/frame_sampler.h"
#include "solvers/batch/background/robust_subspace.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

absl::StatusOr<FrameSampler> SampleFrames(const BackgroundArgs& args) {
  ASSIGN_OR_RETURN(const FrameFeed feed, OpenFeed(args.source, args.range));
  ProgressBar progress("reading", feed.estimate);
  FrameSampler sampler;
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<LabelledFrame> next, feed.next());
    if (!next) return sampler;
    if (sampler.WantsNext()) sampler.Keep(ToFullRange(next->frame.picture, next->frame.full_range));
    progress.Update(sampler.frames());
  }
}

}  // namespace

absl::Status BackgroundCommand(const BackgroundArgs& args) {
  const ValueRule<std::string> filters = ChoiceRule(FrameFilterNames());
  const std::optional<std::string> filter = filters.parse(args.frame_filter);
  if (!filter) return BadValueError("--frame-filter", args.frame_filter, filters.allowed);
  RETURN_IF_ERROR(CheckPngOut(args.out, args.overwrite));
  WorkerPool pool = StartPool(args.threads);
  const Stopwatch stopwatch;

  ASSIGN_OR_RETURN(FrameSampler sampler, SampleFrames(args));
  const size_t samples = sampler.samples().size();
  const EmptyScene scene = FindEmptyScene(sampler.TakeSamples(), *filter, &pool);
  const Picture& picture = scene.picture;
  ASSIGN_OR_RETURN(const std::string png, EncodePng(picture));
  RETURN_IF_ERROR(WriteFile(args.out, png, args.overwrite));

  std::vector<int64_t> set_aside;
  set_aside.reserve(scene.set_aside.size());
  for (const size_t sample : scene.set_aside) {
    set_aside.push_back(args.range.first + (sampler.FrameNumber(sample) - 1) * args.range.every);
  }
  nlohmann::ordered_json summary = {{"frames", sampler.frames()},
                                    {"samples", samples},
                                    {"set_aside", set_aside},
                                    {"width", picture.y.cols},
                                    {"height", picture.y.rows}};
  stopwatch.Report(summary);
  return Print(JsonLine(summary));
}

}  // namespace rankmask
