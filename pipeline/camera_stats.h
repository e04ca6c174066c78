#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "pipeline/frame.h"

namespace rankmask {

// Each array of names is indexed by the enum before it, and gives the metrics their labels.
enum DropReason : uint8_t {
  kDropOverload,   // A newer frame came before the solver was free.
  kDropBacklog,    // Decoding fell behind.
  kDropRateLimit,  // Left out by max_fps.
};
inline constexpr std::array<std::string_view, 3> kDropReasonNames = {"overload", "backlog",
                                                                     "rate_limit"};

enum ReconnectReason : uint8_t { kReconnectError, kReconnectClosed, kReconnectTimeout };
inline constexpr std::array<std::string_view, 3> kReconnectReasonNames = {"error", "closed",
                                                                          "timeout"};

enum Stage : uint8_t { kStageDecode, kStageQueue, kStageScale, kStageSolve, kStagePublish };
inline constexpr std::array<std::string_view, 5> kStageNames = {"decode", "queue", "scale", "solve",
                                                                "publish"};

struct DurationHistogram {
  static constexpr std::array<double, 10> kUpperSeconds = {0.00025, 0.0005, 0.001, 0.0025, 0.005,
                                                           0.01,    0.025,  0.1,   0.25,   1};
  // Not cumulative. The last bucket has no upper bound.
  std::array<int64_t, kUpperSeconds.size() + 1> buckets{};
  int64_t count = 0;
  double sum_seconds = 0;

  void Observe(double seconds) {
    size_t bucket = 0;
    while (bucket < kUpperSeconds.size() && seconds > kUpperSeconds[bucket]) ++bucket;
    ++buckets[bucket];
    ++count;
    sum_seconds += seconds;
  }
};

// Totals since the camera was made, and readings of its latest frame.
struct CameraStats {
  int64_t frames_received = 0;
  int64_t frames_processed = 0;
  std::array<int64_t, kDropReasonNames.size()> frames_dropped{};
  std::array<int64_t, kReconnectReasonNames.size()> reconnects{};
  int64_t source_warnings = 0;  // Damaged frames and other trouble that the source survived.
  int64_t scene_changes = 0;
  int64_t motion_events = 0;  // Starts, in the whole picture.
  int64_t windows = 0;
  int64_t window_iterations = 0;
  std::array<DurationHistogram, kStageNames.size()> stages;
  DurationHistogram latency;  // From the decoded frame until every listener has been called.

  WallClock::time_point last_frame_time;  // The clock's zero before the first frame.
  // These are zero while the camera is down.
  double fps = 0;  // Results a second, over the last few seconds.
  double foreground_ratio = 0;
  double mean_rank = 0;
};

}  // namespace rankmask
