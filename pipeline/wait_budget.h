#pragma once

#include <algorithm>
#include <utility>

#include "pipeline/frame.h"

namespace rankmask {

// How long a source may wait for a worker before a frame is dropped. It covers a burst of frames
// or a moment's load, but refills too slowly to let lasting overload build up a delay.
class WaitBudget {
 public:
  static constexpr std::chrono::milliseconds kMost{400};
  // The budget earns this fraction of the time that passes.
  static constexpr int kEarnsOneIn = 5;

  SteadyClock::duration Left(SteadyClock::time_point now) {
    const SteadyClock::duration earned = (now - std::exchange(counted_until_, now)) / kEarnsOneIn;
    left_ = std::min<SteadyClock::duration>(left_ + earned, kMost);
    return left_;
  }
  // Ends a wait that began at the last call of Left.
  void SpendUntil(SteadyClock::time_point now) {
    left_ -= std::min(now - std::exchange(counted_until_, now), left_);
  }

 private:
  SteadyClock::duration left_ = kMost;
  SteadyClock::time_point counted_until_;
};

}  // namespace rankmask
