#include "pipeline/recording.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "pipeline/address.h"
#include "pipeline/rate_cap.h"
#include "solvers/status_macros.h"

namespace rankmask {

struct RecordingReader::State {
  // The decoder sleeps until half of these are gone, which halves the wake-ups.
  static constexpr size_t kFramesAhead = 4;

  void Decode(Source& source, const std::string& shown, double max_fps,
              const std::stop_token& stop) {
    RateCap cap;
    SourceSink sink;
    sink.on_frame = [&](Frame frame) {
      if (!cap.Admit(frame.seconds, max_fps)) return;
      std::unique_lock lock(mutex);
      frames.push_back(std::move(frame));
      changed.notify_all();
      if (frames.size() < kFramesAhead) return;
      changed.wait(lock, stop, [&] { return frames.size() <= kFramesAhead / 2; });
    };
    sink.on_info = [&](const SourceInfo& found) {
      const std::lock_guard lock(mutex);
      info = found;
      if (max_fps > 0 && max_fps < info.fps) {
        info.frame_estimate =
            std::llround(static_cast<double>(info.frame_estimate) * max_fps / info.fps);
      }
    };
    sink.on_warning = [&](const std::string& warning) {
      const std::lock_guard lock(mutex);
      if (warnings++ == 0) spdlog::warn("{}: {}", shown, warning);
    };
    const absl::Status outcome = source.Run(sink, stop);
    const std::string cause(outcome.message());
    const std::lock_guard lock(mutex);
    status = {outcome.code(), cause.starts_with(shown) ? cause : shown + ": " + cause};
    ended = true;
    changed.notify_all();
  }

  std::unique_lock<std::mutex> AwaitFrameOrEnd() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return ended || !frames.empty(); });
    return lock;
  }

  std::mutex mutex;
  std::condition_variable_any changed;
  std::deque<Frame> frames;
  SourceInfo info;
  int64_t warnings = 0;
  bool ended = false;
  absl::Status status;
  std::jthread decoder;  // Last, so that it stops first.
};

RecordingReader::RecordingReader() : state_(std::make_unique<State>()) {}
RecordingReader::~RecordingReader() = default;

absl::StatusOr<std::unique_ptr<RecordingReader>> RecordingReader::Open(const std::string& address,
                                                                       const SourceOptions& options,
                                                                       double max_fps) {
  ASSIGN_OR_RETURN(std::unique_ptr<Source> source,
                   MakeSource(address, options, Playback::kEveryFrame));
  std::unique_ptr<RecordingReader> reader(new RecordingReader);
  State& state = *reader->state_;
  state.decoder = std::jthread(
      [&state, source = std::move(source), shown = RedactAddress(address),
       max_fps](const std::stop_token& stop) { state.Decode(*source, shown, max_fps, stop); });
  const std::unique_lock lock = state.AwaitFrameOrEnd();
  if (state.frames.empty() && !state.status.ok()) return state.status;
  return reader;
}

std::optional<Frame> RecordingReader::Next() {
  const std::unique_lock lock = state_->AwaitFrameOrEnd();
  if (state_->frames.empty()) return std::nullopt;
  Frame frame = std::move(state_->frames.front());
  state_->frames.pop_front();
  if (state_->frames.size() == State::kFramesAhead / 2) state_->changed.notify_all();
  return frame;
}

absl::Status RecordingReader::status() const {
  const std::lock_guard lock(state_->mutex);
  return state_->status;
}

SourceInfo RecordingReader::info() const {
  const std::lock_guard lock(state_->mutex);
  return state_->info;
}

int64_t RecordingReader::warnings() const {
  const std::lock_guard lock(state_->mutex);
  return state_->warnings;
}

}  // namespace rankmask
