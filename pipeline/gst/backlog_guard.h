#pragma once

#include <deque>
#include <mutex>

#include "pipeline/frame.h"

namespace rankmask {

// Watches the queue in front of a live decoder, and bounds how late its frames can be. A frame
// cannot be decoded without those before it, so once one is skipped, so is the rest of its group.
class BacklogGuard {
 public:
  static constexpr std::chrono::milliseconds kLongestWait{500};

  enum class Verdict : uint8_t {
    kDecode,
    kLate,
    kBeforeFirstKeyframe,  // These would decode to a grey smear.
  };

  void Enter(SteadyClock::time_point now) {
    const std::lock_guard lock(mutex_);
    arrivals_.push_back(now);
  }

  // Called once for each Enter, in the same order.
  Verdict Leave(SteadyClock::time_point now, bool keyframe) {
    const std::lock_guard lock(mutex_);
    if (arrivals_.empty()) return verdict_;
    const bool late = now - arrivals_.front() > kLongestWait;
    arrivals_.pop_front();
    if (late) {
      verdict_ = Verdict::kLate;
    } else if (keyframe) {
      verdict_ = Verdict::kDecode;
    }
    return verdict_;
  }

 private:
  std::mutex mutex_;
  std::deque<SteadyClock::time_point> arrivals_;
  Verdict verdict_ = Verdict::kBeforeFirstKeyframe;
};

}  // namespace rankmask
