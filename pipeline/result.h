#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "pipeline/event.h"
#include "pipeline/frame.h"
#include "solvers/mask/components.h"
#include "solvers/solver.h"

namespace rankmask {

struct ZoneActivity {
  std::string name;
  double ratio = 0;     // The share of the zone's pixels that are foreground.
  bool motion = false;  // Debounced, as in events.
};

// What the engine made of one frame. It is shared as const, and any thread may read it.
class Result {
 public:
  Frame frame;        // Holds the sequence number and the timestamps.
  int64_t epoch = 0;  // Changes whenever the model restarts.
  CameraState state = CameraState::kLearning;
  std::string reason;  // Why it is learning or degraded.

  BitMask mask;  // At the frame's size, whatever the analysis size.
  StepSummary summary;
  bool motion = false;  // Debounced, as in events. For this frame alone see summary.
  std::vector<ZoneActivity> zones;
  std::vector<Event> events;

  double scale_seconds = 0;
  double solve_seconds = 0;

  // The mask's components, largest first, found on first use.
  const std::vector<Component>& Boxes() const;

 private:
  mutable std::once_flag boxes_found_;
  mutable std::vector<Component> boxes_;
};

using ResultPtr = std::shared_ptr<const Result>;

}  // namespace rankmask
