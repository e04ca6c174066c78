#pragma once

#include <algorithm>
#include <limits>
#include <utility>

namespace rankmask {

// Picks evenly spaced frames by their timestamps.
class RateCap {
 public:
  // Zero is no cap.
  bool Admit(double seconds, double max_fps) {
    const double gap = seconds - std::exchange(last_, seconds);
    if (max_fps <= 0) return true;
    const double interval = 1 / max_fps;
    if (gap < 0 || seconds - due_ > interval || due_ - seconds > 2 * interval) due_ = seconds;
    // A frame that is nearly due counts, or jitter would halve a camera that runs at the cap.
    if (seconds < due_ - std::clamp(gap, 0.0, interval) / 2) return false;
    due_ += interval;
    return true;
  }

 private:
  double last_ = std::numeric_limits<double>::infinity();
  double due_ = 0;
};

}  // namespace rankmask
