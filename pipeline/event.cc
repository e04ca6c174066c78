#include "pipeline/event.h"

#include <array>

namespace rankmask {

Event EventAt(const Frame& frame, EventKind kind, std::string reason) {
  return {kind, "", std::move(reason), frame.sequence, frame.seconds, frame.wall_time};
}

std::string_view Name(CameraState state) {
  constexpr std::array<std::string_view, 5> kNames = {"connecting", "learning", "tracking",
                                                      "degraded", "down"};
  return kNames.at(static_cast<size_t>(state));
}

std::string_view Name(EventKind kind) {
  constexpr std::array<std::string_view, 5> kNames = {"motion_started", "motion_ended",
                                                      "scene_changed", "camera_down", "camera_up"};
  return kNames.at(static_cast<size_t>(kind));
}

}  // namespace rankmask
