#pragma once

#include <absl/status/status.h>
#include <gst/video/video.h>

#include <opencv2/core/mat.hpp>

namespace rankmask {

// A video buffer's planes, until it is destroyed.
struct MappedFrame {
  GstVideoFrame video;
  bool mapped = false;

  ~MappedFrame() {
    if (mapped) gst_video_frame_unmap(&video);
  }

  absl::Status Map(const GstVideoInfo& info, GstBuffer* buffer, GstMapFlags flags) {
    mapped = gst_video_frame_map(&video, &info, buffer, flags) != FALSE;
    return mapped ? absl::OkStatus() : absl::DataLossError("a decoded frame could not be read");
  }

  cv::Mat Plane(int component, int type) const {
    return {GST_VIDEO_FRAME_COMP_HEIGHT(&video, component),
            GST_VIDEO_FRAME_COMP_WIDTH(&video, component), type,
            GST_VIDEO_FRAME_COMP_DATA(&video, component),
            static_cast<size_t>(GST_VIDEO_FRAME_COMP_STRIDE(&video, component))};
  }
};

}  // namespace rankmask
