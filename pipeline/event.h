#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pipeline/frame.h"

namespace rankmask {

enum class CameraState : uint8_t { kConnecting, kLearning, kTracking, kDegraded, kDown };

enum class EventKind : uint8_t {
  kMotionStarted,
  kMotionEnded,
  kSceneChanged,
  kCameraDown,
  kCameraUp,
};

struct Event {
  EventKind kind = EventKind::kMotionStarted;
  std::string zone;    // For motion; empty for the whole picture.
  std::string reason;  // For a scene change or a camera that went down.
  // The frame that raised the event, or else the last one before it.
  int64_t sequence = 0;
  double seconds = 0;
  WallClock::time_point wall_time;
};

// An event raised by this frame.
Event EventAt(const Frame& frame, EventKind kind, std::string reason = "");

// In lower case with underscores: "tracking", "motion_started".
std::string_view Name(CameraState state);
std::string_view Name(EventKind kind);

}  // namespace rankmask
