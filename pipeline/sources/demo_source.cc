#include <absl/strings/str_split.h>

#include <cmath>
#include <limits>

#include "pipeline/demo_scene.h"
#include "pipeline/sources/sources.h"
#include "solvers/setting.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

struct DemoOptions {
  int width = DemoScene::kWidth;
  int height = DemoScene::kHeight;
  double fps = DemoScene::kFps;
  double seconds = 20;
};

class DemoSource final : public Source {
 public:
  explicit DemoSource(const DemoOptions& options) : options_(options) {}

  absl::Status Run(const SourceSink& sink, std::stop_token stop) override {
    const DemoScene scene({options_.width, options_.height});
    const double frames = std::ceil(options_.seconds * options_.fps);
    sink.on_info(
        {.fps = options_.fps, .frame_estimate = std::isinf(frames) ? 0 : std::llround(frames)});
    for (int64_t index = 0; static_cast<double>(index) < frames; ++index) {
      if (stop.stop_requested()) return absl::CancelledError("stopped");
      const SteadyClock::time_point start = SteadyClock::now();
      Frame frame;
      frame.seconds = static_cast<double>(index) / options_.fps;
      frame.sequence = index + 1;
      frame.picture = scene.Render(frame.seconds);
      frame.MarkDecoded(start);
      sink.on_frame(std::move(frame));
    }
    return absl::OkStatus();
  }

 private:
  DemoOptions options_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Source>> MakeDemoSource(const std::string& address,
                                                       Playback playback) {
  using O = DemoOptions;
  static const std::vector<Setting<O>> kParameters = {
      Declare("width", &O::width, IntegerRule(64, 3840), ""),
      Declare("height", &O::height, IntegerRule(36, 2160), ""),
      Declare("fps", &O::fps, NumberRule(1, 240), ""),
      Declare("seconds", &O::seconds, NumberOrNeverRule(0.1, 1e6), ""),
  };
  DemoOptions options;
  if (playback == Playback::kLive) options.seconds = std::numeric_limits<double>::infinity();
  const size_t mark = address.find('?');
  const std::string query = mark == std::string::npos ? "" : address.substr(mark + 1);
  for (const absl::string_view part : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> pair = absl::StrSplit(part, absl::MaxSplits('=', 1));
    RETURN_IF_ERROR(ApplySetting(kParameters, pair.first, pair.second, options));
  }
  return std::make_unique<DemoSource>(options);
}

}  // namespace rankmask
