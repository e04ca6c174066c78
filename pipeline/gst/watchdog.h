#pragma once

#include <algorithm>
#include <atomic>

#include "pipeline/frame.h"

namespace rankmask {

// Says when a connection counts as dead. Only decoded frames keep it alive, with one exception: a
// camera may take a long time to send its first keyframe, so until then any data does.
class Watchdog {
 public:
  static constexpr int kTimeoutsBeforeFirstFrame = 8;

  Watchdog(SteadyClock::time_point now, SteadyClock::duration timeout)
      : timeout_(timeout), start_(now), last_sign_(now) {}

  void NoteData(SteadyClock::time_point now) {
    if (!has_frame_)
      last_sign_ = std::min(now, start_ + (kTimeoutsBeforeFirstFrame - 1) * timeout_);
  }
  // Time that the sink takes over a frame is not the camera's fault.
  void BeginFrame() { has_frame_ = in_sink_ = true; }
  void EndFrame(SteadyClock::time_point now) {
    last_sign_ = now;
    in_sink_ = false;
  }

  bool has_frame() const { return has_frame_; }
  // Zero or less once the connection is dead.
  SteadyClock::duration TimeLeft(SteadyClock::time_point now) const {
    return in_sink_ ? timeout_ : last_sign_.load() + timeout_ - now;
  }

 private:
  SteadyClock::duration timeout_;
  SteadyClock::time_point start_;
  std::atomic<SteadyClock::time_point> last_sign_;
  std::atomic<bool> has_frame_ = false;
  std::atomic<bool> in_sink_ = false;
};

}  // namespace rankmask
