#pragma once

#include <vector>

#include "pipeline/camera_options.h"
#include "pipeline/result.h"
#include "solvers/frame_timer.h"

namespace rankmask {

// Measures the zones in each mask, and debounces motion in them and in the whole picture.
class MotionTracker {
 public:
  // Zones that keep their name keep their motion. One that goes ends it with the next result.
  void Configure(const CameraOptions& options);
  // Fills in the result's `motion` and `zones`, and appends to its `events`.
  void Track(Result& result);
  std::vector<Event> EndAll();

 private:
  struct Area {
    Zone zone;  // Nameless for the whole picture.
    BitMask pixels;
    cv::Range words;  // The part of `pixels` that holds them all.
    int64_t pixel_count = 0;
    bool motion = false;
    int streak = 0;  // Frames in a row that contradict `motion`.
    double streak_seconds = 0;
  };

  static double Activity(Area& area, const BitMask& mask);
  void Debounce(Area& area, bool active, double elapsed, std::vector<Event>& events) const;
  Event MotionEvent(const Area& area) const;

  std::vector<Area> areas_ = std::vector<Area>(1);
  std::vector<Area> removed_;
  double start_seconds_ = 0;
  double end_seconds_ = 0;
  FrameTimer timer_;
  Event last_frame_;
};

}  // namespace rankmask
