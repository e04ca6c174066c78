#include <algorithm>
#include <cmath>
#include <deque>

#include "pipeline/sleep.h"
#include "pipeline/sources/sources.h"

namespace rankmask {
namespace {

// The step from a recording's last frame to its first, until a real step has been seen.
constexpr double kFirstStepSeconds = 0.1;
// Gaps in a recording are cut to this, so that the camera never seems frozen.
constexpr double kLongestStepSeconds = 4;
constexpr double kLongestLagSeconds = 1;
// A decoder whose tables and reference frames are still in the cache takes a third less time, so
// frames are read in batches up to these limits.
constexpr size_t kBatchFrames = 10;
constexpr size_t kBatchPixels = 4'000'000;

class Pacer {
 public:
  Pacer(const SourceSink& sink, const std::stop_token& stop) : sink_(sink), stop_(stop) {}

  // Returns when the next frame should be read.
  void Add(Frame frame) {
    const double gap = frame.seconds - std::exchange(recorded_seconds_, frame.seconds);
    if (frame.sequence > 1 && gap > 0) step_ = gap;
    if (frames_ == 0) {
      seconds_ = frame.seconds;
      due_ = SteadyClock::now();
    }
    const double step = frames_ == 0 ? 0 : step_;
    frame.seconds = seconds_ += step;
    frame.sequence = ++frames_;
    const size_t pixels = frame.picture.y.total();
    batch_.push_back({std::move(frame), FromSeconds(std::min(step, kLongestStepSeconds))});

    if (batch_.size() == kBatchFrames || batch_.size() * pixels >= kBatchPixels) {
      Flush();
      // The last result goes out before the next batch competes with it for the core.
      SleepUntil(due_ + FromSeconds(std::min(step_, kLongestStepSeconds) / 4), stop_);
    }
    while (!batch_.empty() && NextTurn() <= SteadyClock::now()) DeliverNext();
  }

  void Flush() {
    while (!batch_.empty()) DeliverNext();
  }

 private:
  struct Waiting {
    Frame frame;
    SteadyClock::duration step;  // From the frame before.
  };

  // After a hiccup it catches up at double speed: in a burst, frames would replace each other.
  SteadyClock::time_point NextTurn() const {
    return std::max(due_ + batch_.front().step, delivered_ + batch_.front().step / 2);
  }

  void DeliverNext() {
    const bool running = SleepUntil(NextTurn(), stop_);
    auto [frame, step] = std::move(batch_.front());
    batch_.pop_front();
    if (!running) return;
    due_ += step;
    delivered_ = SteadyClock::now();
    if (const double lag = ToSeconds(delivered_ - due_); lag > kLongestLagSeconds) {
      // Decoding cannot keep up. The file slips, and counts what a real camera would have lost.
      sink_.on_skipped(std::llround(lag / step_));
      due_ = delivered_;
    }
    // The frame reaches the world now, as a camera's would.
    frame.MarkDecoded(delivered_ - FromSeconds(frame.decode_seconds));
    sink_.on_frame(std::move(frame));
  }

  const SourceSink& sink_;
  const std::stop_token& stop_;
  // Of the last frame added.
  int64_t frames_ = 0;
  double recorded_seconds_ = 0;
  double seconds_ = 0;
  double step_ = kFirstStepSeconds;
  std::deque<Waiting> batch_;
  // Of the last frame delivered.
  SteadyClock::time_point due_;
  SteadyClock::time_point delivered_;
};

class LoopingSource final : public Source {
 public:
  explicit LoopingSource(std::unique_ptr<Source> recording) : recording_(std::move(recording)) {}

  absl::Status Run(const SourceSink& sink, std::stop_token stop) override {
    Pacer pacer(sink, stop);
    SourceSink paced = sink;
    paced.on_frame = [&](Frame frame) { pacer.Add(std::move(frame)); };
    absl::Status status;
    while (status.ok() && !stop.stop_requested()) status = recording_->Run(paced, stop);
    pacer.Flush();
    return stop.stop_requested() ? absl::CancelledError("stopped") : status;
  }

 private:
  std::unique_ptr<Source> recording_;
};

}  // namespace

std::unique_ptr<Source> MakeLoopingSource(std::unique_ptr<Source> recording) {
  return std::make_unique<LoopingSource>(std::move(recording));
}

}  // namespace rankmask
