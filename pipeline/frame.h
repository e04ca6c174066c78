#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

#include "solvers/picture.h"

namespace rankmask {

using SteadyClock = std::chrono::steady_clock;
using WallClock = std::chrono::system_clock;

inline double ToSeconds(SteadyClock::duration span) {
  return std::chrono::duration<double>(span).count();
}

inline SteadyClock::duration FromSeconds(double seconds) {
  return std::chrono::duration_cast<SteadyClock::duration>(std::chrono::duration<double>(seconds));
}

// One decoded picture, upright and progressive. Copies are cheap and share the read-only pixels.
struct Frame {
  // May point into a decoder's buffer: keep the Frame, or Clone() the picture.
  Picture picture;
  // Luma spans 0 to 255 as in JPEG, and not 16 to 235 as in most video.
  bool full_range = false;
  // Counts the source's frames from 1, dropped ones included.
  int64_t sequence = 0;
  // The source's own timestamp. A camera's starts again when it reconnects.
  double seconds = 0;
  // When decoding ended, by both clocks.
  WallClock::time_point wall_time;
  SteadyClock::time_point decoded_at;
  double decode_seconds = 0;
  // Keeps borrowed planes alive. Holding frames never stalls a decoder.
  std::shared_ptr<const void> buffer;

  // Stamps the frame as decoded now, by work that began at `start`.
  void MarkDecoded(SteadyClock::time_point start) {
    wall_time = WallClock::now();
    decoded_at = SteadyClock::now();
    decode_seconds = ToSeconds(decoded_at - start);
  }
};

}  // namespace rankmask
