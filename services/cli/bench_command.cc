#include "services/cli/bench_command.h"

#include <fmt/format.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <ctime>
#include <filesystem>

#include <opencv2/video/background_segm.hpp>

#include "pipeline/address.h"
#include "pipeline/codecs/coco_rle.h"
#include "pipeline/codecs/colour.h"
#include "pipeline/codecs/video_writer.h"
#include "pipeline/demo_scene.h"
#include "pipeline/engine.h"
#include "pipeline/recording.h"
#include "services/cli/assignments.h"
#include "services/cli/segmenter.h"
#include "services/cli/terminal.h"
#include "services/state/files.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

// CPU time, so that other programs and a camera's own pace do not count.
double CpuMs(clockid_t clock) {
  timespec now = {};
  clock_gettime(clock, &now);
  return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

// Works on a frame and gives the milliseconds that count.
using Method = std::function<absl::StatusOr<double>(const Frame&)>;

// One pass over the source. Costs are CPU milliseconds for each frame that the method gets.
struct Pass {
  int64_t frames = 0;
  cv::Size size;
  double fps = 0;
  double method_ms = 0;
  double process_ms = 0;
};

absl::StatusOr<Pass> TimePass(std::string_view label, const Method& method,
                              const CameraOptions& options, int64_t most_frames) {
  ASSIGN_OR_RETURN(const auto reader,
                   RecordingReader::Open(options.source, options.input, options.max_fps));
  const int64_t estimate = reader->info().frame_estimate;
  ProgressBar progress(label, estimate > 0 ? std::min(estimate, most_frames) : most_frames);
  Pass pass;
  double first_seconds = 0;
  double last_seconds = 0;
  const double start_ms = CpuMs(CLOCK_PROCESS_CPUTIME_ID);
  while (pass.frames < most_frames) {
    const std::optional<Frame> frame = reader->Next();
    if (!frame) {
      RETURN_IF_ERROR(reader->status());
      break;
    }
    ASSIGN_OR_RETURN(const double ms, method(*frame));
    pass.method_ms += ms;
    pass.size = frame->picture.size();
    if (pass.frames == 0) first_seconds = frame->seconds;
    last_seconds = frame->seconds;
    progress.Update(++pass.frames);
  }
  if (last_seconds <= first_seconds) {
    return absl::InvalidArgumentError("the source is too short to time");
  }
  const auto frames = static_cast<double>(pass.frames);
  pass.process_ms = (CpuMs(CLOCK_PROCESS_CPUTIME_ID) - start_ms) / frames;
  pass.method_ms /= frames;
  pass.fps = (frames - 1) / (last_seconds - first_seconds);
  return pass;
}

// Includes what the service does for a subscriber: the boxes and the run lengths.
Method ProductMethod(Engine& engine) {
  return [&engine](const Frame& frame) -> absl::StatusOr<double> {
    const double start = CpuMs(CLOCK_THREAD_CPUTIME_ID);
    ASSIGN_OR_RETURN(const ResultPtr result, engine.Process(frame));
    result->Boxes();
    EncodeCocoRle(result->mask);
    return CpuMs(CLOCK_THREAD_CPUTIME_ID) - start;
  };
}

// The conversion to BGR that a peer needs is not charged to it.
Method PeerMethod(std::string_view name) {
  return [peer = MakePeer(name), mask = cv::Mat()](const Frame& frame) mutable {
    const cv::Mat bgr = ToBgr(frame.picture, frame.full_range);
    const double start = CpuMs(CLOCK_THREAD_CPUTIME_ID);
    peer->apply(bgr, mask);
    return CpuMs(CLOCK_THREAD_CPUTIME_ID) - start;
  };
}

// The file has no name once this returns, so however the program ends it leaves nothing behind.
absl::StatusOr<Descriptor> RecordDemo(int64_t frames) {
  constexpr double kFps = 25;
  const std::string extension = ".mp4";
  std::string name = std::filesystem::temp_directory_path() / ("rankmask-XXXXXX" + extension);
  Descriptor file(mkstemps(name.data(), static_cast<int>(extension.size())));
  if (!file.valid()) return FileError("create", name);
  const auto video = VideoWriter::Create(name, kFps);
  unlink(name.c_str());
  RETURN_IF_ERROR(video.status());

  const DemoScene scene({1920, 1080});
  ProgressBar progress("recording the demo scene", frames);
  for (int64_t frame = 0; frame < frames; ++frame) {
    const double seconds = static_cast<double>(frame) / kFps;
    RETURN_IF_ERROR((*video)->Write(ToBgr(scene.Render(seconds), /*full_range=*/false), seconds));
    progress.Update(frame);
  }
  RETURN_IF_ERROR((*video)->Finish());
  return file;
}

absl::Status Compare(const BenchArgs& args, const CameraOptions& options) {
  ASSIGN_OR_RETURN(const auto engine, Engine::Create(options));
  const Method nothing = [](const Frame&) { return 0.0; };
  ASSIGN_OR_RETURN(const Pass decoding, TimePass("decoding", nothing, options, args.frames));

  const std::string source = args.source.empty() ? "demo scene, H.264" : RedactAddress(args.source);
  nlohmann::ordered_json json = {{"source", source},
                                 {"width", decoding.size.width},
                                 {"height", decoding.size.height},
                                 {"fps", Rounded(decoding.fps)},
                                 {"frames", decoding.frames},
                                 {"decode_ms", Rounded(decoding.process_ms)}};
  std::string table = fmt::format(
      "{}: {}x{} at {:.4g} fps, {} frames\n\n{:<10}{:>12}{:>16}{:>16}\n{:<10}{:>12.2f}\n", source,
      decoding.size.width, decoding.size.height, decoding.fps, decoding.frames, "", "ms a frame",
      "with decoding", "cameras a core", "decoding", decoding.process_ms);

  const auto add = [&](std::string_view name, const Method& method) -> absl::Status {
    ASSIGN_OR_RETURN(const Pass pass, TimePass(name, method, options, args.frames));
    const double total_ms = pass.method_ms + decoding.process_ms;
    const double cameras = 1000 / (total_ms * decoding.fps);
    json[std::string(name)] = {{"ms", Rounded(pass.method_ms)},
                               {"cameras_per_core", Rounded(cameras)}};
    table +=
        fmt::format("{:<10}{:>12.2f}{:>16.2f}{:>16.1f}\n", name, pass.method_ms, total_ms, cameras);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(add("rankmask", ProductMethod(*engine)));
  for (const std::string_view peer : kPeerNames) RETURN_IF_ERROR(add(peer, PeerMethod(peer)));
  return Print(args.json ? JsonLine(json) : table);
}

}  // namespace

absl::Status BenchCommand(const BenchArgs& args) {
  ASSIGN_OR_RETURN(CameraOptions options, OptionsFromAssignments(args.assignments));
  cv::setNumThreads(0);  // Every method gets one thread.
  options.source = args.source;
  if (!args.source.empty()) return Compare(args, options);

  ASSIGN_OR_RETURN(const Descriptor recording, RecordDemo(args.frames));
  options.source = fmt::format("/proc/self/fd/{}", recording.get());
  return Compare(args, options);
}

}  // namespace rankmask
