#include "pipeline/motion_tracker.h"

#include <algorithm>
#include <bit>

namespace rankmask {

void MotionTracker::Configure(const CameraOptions& options) {
  start_seconds_ = options.motion_start_seconds;
  end_seconds_ = options.motion_end_seconds;
  std::vector<Area> areas = {areas_.front()};
  for (const Zone& zone : options.zones) {
    Area& area = areas.emplace_back();
    area.zone = zone;
    for (Area& old : areas_) {
      if (old.zone.name == zone.name) area.motion = std::exchange(old.motion, false);
    }
  }
  std::copy_if(areas_.begin() + 1, areas_.end(), std::back_inserter(removed_),
               [](const Area& old) { return old.motion; });
  areas_ = std::move(areas);
}

void MotionTracker::Track(Result& result) {
  const double elapsed = timer_.Tick(result.frame.seconds);
  last_frame_ = EventAt(result.frame, EventKind::kMotionEnded);
  for (Area& area : std::exchange(removed_, {})) {
    area.motion = false;
    result.events.push_back(MotionEvent(area));
  }

  for (Area& area : areas_) {
    const bool whole = area.zone.name.empty();
    const double ratio = whole ? result.summary.foreground_ratio : Activity(area, result.mask);
    // The rough masks of a young model may carry motion on, but not raise an alarm.
    const bool trusted = area.motion || result.state == CameraState::kTracking;
    Debounce(area, trusted && ratio > 0, elapsed, result.events);
    if (!whole) result.zones.push_back({area.zone.name, ratio, area.motion});
  }
  result.motion = areas_.front().motion;
}

std::vector<Event> MotionTracker::EndAll() {
  std::vector<Event> events;
  for (std::vector<Area>* areas : {&removed_, &areas_}) {
    for (Area& area : *areas) {
      area.streak = 0;
      if (std::exchange(area.motion, false)) events.push_back(MotionEvent(area));
    }
  }
  removed_.clear();
  return events;
}

double MotionTracker::Activity(Area& area, const BitMask& mask) {
  if (area.pixels.size() != mask.size()) {
    area.pixels = FillPolygons({&area.zone.polygon, 1}, mask.size());
    area.pixel_count = area.pixels.Count();
    const std::span<const uint64_t> words = area.pixels.words();
    const auto is_set = [](uint64_t word) { return word != 0; };
    area.words.start =
        static_cast<int>(std::find_if(words.begin(), words.end(), is_set) - words.begin());
    area.words.end =
        static_cast<int>(words.rend() - std::find_if(words.rbegin(), words.rend(), is_set));
  }
  int64_t covered = 0;
  for (int i = area.words.start; i < area.words.end; ++i) {
    if (const uint64_t both = mask.words()[i] & area.pixels.words()[i]; both != 0) {
      covered += std::popcount(both);
    }
  }
  return covered == 0 ? 0 : static_cast<double>(covered) / static_cast<double>(area.pixel_count);
}

void MotionTracker::Debounce(Area& area, bool active, double elapsed,
                             std::vector<Event>& events) const {
  constexpr double kRounding = 1 + 1e-6;  // Each step has the precision of a float.
  if (active == area.motion) {
    area.streak = 0;
    return;
  }
  area.streak_seconds = area.streak++ == 0 ? 0 : area.streak_seconds + elapsed;
  if (area.streak_seconds * kRounding < (active ? start_seconds_ : end_seconds_)) return;
  area.motion = active;
  area.streak = 0;
  events.push_back(MotionEvent(area));
}

Event MotionTracker::MotionEvent(const Area& area) const {
  Event event = last_frame_;
  event.kind = area.motion ? EventKind::kMotionStarted : EventKind::kMotionEnded;
  event.zone = area.zone.name;
  return event;
}

}  // namespace rankmask
