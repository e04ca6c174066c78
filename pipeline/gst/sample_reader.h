#pragma once

#include <absl/status/statusor.h>
#include <gst/video/video.h>

#include <optional>

#include "pipeline/gst/elements.h"
#include "pipeline/sources/depth_mapper.h"

namespace rankmask {

// Turns the decoded samples of one connection into frames. Upright, progressive 8-bit video is not
// copied.
class SampleReader {
 public:
  // Frames without timestamps get their arrival times if `stamp_arrival`, and else a steady rate.
  SampleReader(DepthMapper& depth, double assumed_fps, bool stamp_arrival)
      : depth_(depth), assumed_fps_(assumed_fps), stamp_arrival_(stamp_arrival) {}

  // What Read takes.
  static CapsHandle AcceptedCaps();

  // Follows the orientation that the container asks for.
  void NoteTags(GstTagList* tags);
  absl::StatusOr<Frame> Read(GstSample* sample);
  // Once a frame has been read.
  const SourceInfo& info() const { return source_info_; }

 private:
  bool HasFixedPool(const GstBuffer* buffer);
  double Timestamp(GstSample* sample);

  DepthMapper& depth_;
  double assumed_fps_;
  bool stamp_arrival_;
  CapsHandle caps_;
  GstVideoInfo video_{};
  GstVideoOrientationMethod orientation_ = GST_VIDEO_ORIENTATION_IDENTITY;
  GstHandle<GstBufferPool> pool_;
  bool pool_is_fixed_ = false;
  SourceInfo source_info_;
  int64_t frames_ = 0;
  double last_seconds_ = 0;
  std::optional<double> last_stamp_;
  SteadyClock::time_point first_arrival_;
};

}  // namespace rankmask
