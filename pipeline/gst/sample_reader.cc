#include "pipeline/gst/sample_reader.h"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "pipeline/gst/mapped_frame.h"
#include "pipeline/scaling.h"
#include "solvers/solver.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

// Keeps the earlier field alone: blending the two would smear whatever moves.
cv::Mat Deinterlace(const cv::Mat& plane, bool top_first) {
  if (plane.rows < 2) return plane.clone();
  const cv::Mat field(plane.rows / 2, plane.cols, CV_8UC1,
                      const_cast<uint8_t*>(plane.ptr(top_first ? 0 : 1)), 2 * plane.step);
  cv::Mat whole;
  cv::resize(field, whole, plane.size(), 0, 0, cv::INTER_LINEAR);
  return whole;
}

cv::Mat Orient(const cv::Mat& plane, GstVideoOrientationMethod method) {
  const bool transposes =
      method == GST_VIDEO_ORIENTATION_90R || method == GST_VIDEO_ORIENTATION_90L ||
      method == GST_VIDEO_ORIENTATION_UL_LR || method == GST_VIDEO_ORIENTATION_UR_LL;
  const bool both = method == GST_VIDEO_ORIENTATION_180 || method == GST_VIDEO_ORIENTATION_UR_LL;
  const bool mirrors = method == GST_VIDEO_ORIENTATION_90R || method == GST_VIDEO_ORIENTATION_HORIZ;
  cv::Mat turned;
  if (transposes) cv::transpose(plane, turned);
  if (method == GST_VIDEO_ORIENTATION_UL_LR) return turned;
  const int axis = both ? -1 : static_cast<int>(mirrors);
  cv::flip(transposes ? turned : plane, turned, axis);
  return turned;
}

}  // namespace

CapsHandle SampleReader::AcceptedCaps() {
  return CapsHandle(gst_caps_from_string(
      fmt::format("video/x-raw, format={{I420, YV12, GRAY8, GRAY16_LE}}, width=[1,{0}], "
                  "height=[1,{0}]",
                  kMaxFrameSide)
          .c_str()));
}

void SampleReader::NoteTags(GstTagList* tags) {
  gst_video_orientation_from_tag(tags, &orientation_);
}

absl::StatusOr<Frame> SampleReader::Read(GstSample* sample) {
  GstCaps* caps = gst_sample_get_caps(sample);
  GstBuffer* buffer = gst_sample_get_buffer(sample);
  if (caps != caps_.get() && gst_video_info_from_caps(&video_, caps) != FALSE) {
    caps_.reset(gst_caps_ref(caps));
    // GstVideoInfo forgets a stated range when the stream names no colour matrix.
    const char* stated = gst_structure_get_string(gst_caps_get_structure(caps, 0), "colorimetry");
    if (stated != nullptr) gst_video_colorimetry_from_string(&video_.colorimetry, stated);
  }
  auto held = std::make_shared<MappedFrame>();
  if (caps != caps_.get()) return absl::DataLossError("a decoded frame has no known format");
  RETURN_IF_ERROR(held->Map(video_, buffer, GST_MAP_READ));

  Frame frame;
  Picture& picture = frame.picture;
  const bool deep = GST_VIDEO_INFO_FORMAT(&video_) == GST_VIDEO_FORMAT_GRAY16_LE;
  picture.y = deep ? depth_.Map(held->Plane(0, CV_16UC1)) : held->Plane(0, CV_8UC1);
  if (GST_VIDEO_INFO_IS_YUV(&video_)) {
    picture.u = held->Plane(1, CV_8UC1);
    picture.v = held->Plane(2, CV_8UC1);
  }
  const uint8_t* borrowed = held->Plane(0, CV_8UC1).data;
  if (GST_VIDEO_FRAME_IS_INTERLACED(&held->video)) {
    const bool top_first = GST_VIDEO_FRAME_IS_TFF(&held->video);
    picture = MapPlanes(picture, [&](const cv::Mat& in) { return Deinterlace(in, top_first); });
  }
  if (orientation_ != GST_VIDEO_ORIENTATION_IDENTITY) {
    picture = MapPlanes(picture, [&](const cv::Mat& in) { return Orient(in, orientation_); });
  }
  if (picture.y.data == borrowed) {
    if (HasFixedPool(buffer)) {
      picture = picture.Clone();
    } else {
      frame.buffer = std::move(held);
    }
  }
  frame.full_range =
      !picture.has_colour() || video_.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  frame.seconds = last_seconds_ = Timestamp(sample);
  frame.sequence = ++frames_;
  return frame;
}

// Devices and hardware decoders own a few buffers and stall when results hold them all.
bool SampleReader::HasFixedPool(const GstBuffer* buffer) {
  if (buffer->pool == nullptr) return false;
  if (buffer->pool != pool_.get()) {
    pool_.reset(static_cast<GstBufferPool*>(gst_object_ref(buffer->pool)));
    const Handle<GstStructure, gst_structure_free> config(gst_buffer_pool_get_config(buffer->pool));
    guint most = 0;
    gst_buffer_pool_config_get_params(config.get(), nullptr, nullptr, nullptr, &most);
    pool_is_fixed_ = most != 0;
  }
  return pool_is_fixed_;
}

double SampleReader::Timestamp(GstSample* sample) {
  const GstBuffer* buffer = gst_sample_get_buffer(sample);
  const GstSegment* segment = gst_sample_get_segment(sample);
  std::optional<double> stamp;
  if (GST_BUFFER_PTS_IS_VALID(buffer) && segment->format == GST_FORMAT_TIME) {
    const GstClockTime time =
        gst_segment_to_stream_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
    if (GST_CLOCK_TIME_IS_VALID(time)) stamp = static_cast<double>(time) / GST_SECOND;
  }
  const double declared_fps = video_.fps_d > 0 ? 1.0 * video_.fps_n / video_.fps_d : 0;
  if (frames_ == 0) {
    first_arrival_ = SteadyClock::now();
    source_info_.fps = declared_fps;
  }
  // Decoders stamp the first frame of any stream, and may then repeat that stamp.
  if (std::exchange(last_stamp_, stamp) != stamp && stamp) return *stamp;
  if (frames_ == 0) return 0;
  if (declared_fps > 0) return last_seconds_ + 1 / declared_fps;
  if (stamp_arrival_ && !stamp) return ToSeconds(SteadyClock::now() - first_arrival_);
  if (frames_ == 1) source_info_ = {.fps = assumed_fps_, .fps_assumed = true};
  return last_seconds_ + 1 / assumed_fps_;
}

}  // namespace rankmask
