#include <algorithm>
#include <cmath>

#include "pipeline/sleep.h"
#include "pipeline/sources/sources.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

// The step from a recording's last frame to its first, until a real step has been seen.
constexpr double kFirstStepSeconds = 0.1;
// Gaps in a recording are cut to this, so that the camera never seems frozen.
constexpr double kLongestStepSeconds = 4;
constexpr double kLongestLagSeconds = 1;

class Pacer {
 public:
  Pacer(const SourceSink& sink, const std::stop_token& stop) : sink_(sink), stop_(stop) {}

  void Deliver(Frame frame) {
    const double gap = frame.seconds - std::exchange(recorded_seconds_, frame.seconds);
    if (frame.sequence > 1 && gap > 0) step_ = gap;
    if (frames_ == 0) {
      seconds_ = frame.seconds;
      due_ = SteadyClock::now();
    } else {
      seconds_ += step_;
      if (!AwaitTurn(std::min(step_, kLongestStepSeconds))) return;
    }
    frame.seconds = seconds_;
    frame.sequence = ++frames_;
    // The frame reaches the world now, as a camera's would.
    frame.MarkDecoded(SteadyClock::now() - FromSeconds(frame.decode_seconds));
    delivered_ = frame.decoded_at;
    sink_.on_frame(std::move(frame));
  }

 private:
  bool AwaitTurn(double step) {
    due_ += FromSeconds(step);
    const SteadyClock::time_point now = SteadyClock::now();
    if (const double lag = ToSeconds(now - due_); lag > kLongestLagSeconds) {
      // Decoding cannot keep up. The file slips, and counts what a real camera would have lost.
      sink_.on_skipped(std::llround(lag / step));
      due_ = now;
    }
    // After a hiccup it catches up at double speed: in a burst, frames would replace each other.
    return SleepUntil(std::max(due_, delivered_ + FromSeconds(step / 2)), stop_);
  }

  const SourceSink& sink_;
  const std::stop_token& stop_;
  int64_t frames_ = 0;
  double recorded_seconds_ = 0;
  double seconds_ = 0;
  double step_ = kFirstStepSeconds;
  SteadyClock::time_point due_;
  SteadyClock::time_point delivered_;
};

class LoopingSource final : public Source {
 public:
  explicit LoopingSource(std::unique_ptr<Source> recording) : recording_(std::move(recording)) {}

  absl::Status Run(const SourceSink& sink, std::stop_token stop) override {
    Pacer pacer(sink, stop);
    SourceSink paced = sink;
    paced.on_frame = [&](Frame frame) { pacer.Deliver(std::move(frame)); };
    while (!stop.stop_requested()) {
      RETURN_IF_ERROR(recording_->Run(paced, stop));
    }
    return absl::CancelledError("stopped");
  }

 private:
  std::unique_ptr<Source> recording_;
};

}  // namespace

std::unique_ptr<Source> MakeLoopingSource(std::unique_ptr<Source> recording) {
  return std::make_unique<LoopingSource>(std::move(recording));
}

}  // namespace rankmask
