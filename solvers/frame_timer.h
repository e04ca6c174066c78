#pragma once

#include <algorithm>
#include <optional>
#include <utility>

namespace rankmask {

// Turns timestamps into the time between frames. A gap or a step back counts as a usual interval,
// but a camera that is slow all the time keeps its true pace.
class FrameTimer {
 public:
  float Tick(double seconds) {
    const double gap = last_seconds_ ? seconds - *last_seconds_ : 0;
    const bool first = !std::exchange(last_seconds_, seconds);
    if (first) return 0;
    if (gap > 0) {
      constexpr double kHour = 3600;
      usual_ = std::clamp(gap, 0.001, std::clamp(2 * std::exchange(last_gap_, gap), 1.0, kHour));
    }
    return static_cast<float>(usual_);
  }

 private:
  std::optional<double> last_seconds_;
  double last_gap_ = 0;
  double usual_ = 0.04;
};

}  // namespace rankmask
