#include "pipeline/codecs/video_writer.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>
#include <libyuv/convert.h>

#include <algorithm>
#include <array>

#include <opencv2/imgproc.hpp>

#include "pipeline/gst/elements.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

constexpr double kFallbackFps = 25;
constexpr int kQueuedFrames = 3;
constexpr GstClockTime kQueuePoll = 2 * GST_MSECOND;
constexpr double kLongestGapSeconds = 60;
// About what a camera spends: 4 Mbit/s at 1080p.
constexpr int kPixelsPerKilobit = 500;
constexpr int kLeastKilobits = 1000;

struct VideoFormat {
  std::string_view extension;
  const char* muxer;
  bool h264;  // Otherwise MJPEG, whose levels have the full range.
};

constexpr std::array<VideoFormat, 3> kFormats = {
    {{".mp4", "mp4mux", true}, {".mkv", "matroskamux", true}, {".avi", "avimux", false}}};

absl::StatusOr<VideoFormat> FormatOf(const std::filesystem::path& file) {
  const std::string extension = absl::AsciiStrToLower(file.extension().native());
  const auto* format = std::find_if(kFormats.begin(), kFormats.end(), [&](const auto& known) {
    return known.extension == extension;
  });
  if (format == kFormats.end()) {
    return absl::InvalidArgumentError(file.native() + " must end in .mp4, .mkv or .avi");
  }
  InitGStreamer();
  if (format->h264 && !GstHandle<GstElementFactory>(gst_element_factory_find("x264enc"))) {
    return absl::FailedPreconditionError(
        "there is no H.264 encoder; install gstreamer1.0-plugins-ugly, or write an .avi file");
  }
  return *format;
}

// `bgr` is at the size that `layout` describes, or a pixel short of it.
GstBuffer* ToYuvBuffer(cv::Mat bgr, const GstVideoInfo& layout) {
  if (bgr.size() != cv::Size(layout.width, layout.height)) {
    cv::copyMakeBorder(bgr, bgr, 0, layout.height - bgr.rows, 0, layout.width - bgr.cols,
                       cv::BORDER_REPLICATE);
  }
  auto* yuv = static_cast<uint8_t*>(g_malloc0(layout.size));
  const bool full_range = layout.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  (full_range ? libyuv::RGB24ToJ420 : libyuv::RGB24ToI420)(
      bgr.data, static_cast<int>(bgr.step[0]), yuv + layout.offset[0], layout.stride[0],
      yuv + layout.offset[1], layout.stride[1], yuv + layout.offset[2], layout.stride[2], bgr.cols,
      bgr.rows);
  return gst_buffer_new_wrapped(yuv, layout.size);
}

}  // namespace

struct VideoWriter::State {
  std::string name;
  bool h264 = false;
  double fps = 0;
  GstHandle<GstElement> pipeline;
  GstAppSrc* frames = nullptr;  // Owned by the pipeline.
  absl::Status failure;

  cv::Size size;
  GstVideoInfo layout = {};
  double last_seconds = 0;
  double position = 0;

  ~State() {
    if (pipeline) gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  }

  GstHandle<GstElement> Element(const char* element) const {
    return GstHandle<GstElement>(gst_bin_get_by_name(GST_BIN(pipeline.get()), element));
  }

  absl::Status Failure(const char* cause) const {
    return absl::InternalError(fmt::format("cannot write {}: {}", name, cause));
  }

  // Returns at the end of the video, at an error or after `timeout`.
  absl::Status Await(GstClockTime timeout) {
    RETURN_IF_ERROR(failure);
    g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline.get()), timeout,
        static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
    if (message != nullptr && GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
      g_autoptr(GError) error = nullptr;
      gst_message_parse_error(message, &error, nullptr);
      failure = Failure(error->message);
    }
    return failure;
  }

  void Start(cv::Size first_size) {
    size = first_size;
    gst_video_info_set_format(&layout, GST_VIDEO_FORMAT_I420, GST_ROUND_UP_2(size.width),
                              GST_ROUND_UP_2(size.height));
    gst_util_double_to_fraction(fps, &layout.fps_n, &layout.fps_d);
    gst_video_colorimetry_from_string(&layout.colorimetry, GST_VIDEO_COLORIMETRY_BT601);
    if (h264) {
      g_object_set(Element("encoder").get(), "bitrate",
                   std::max(size.area() / kPixelsPerKilobit, kLeastKilobits), nullptr);
    } else {
      layout.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
    }
    gst_app_src_set_caps(frames, CapsHandle(gst_video_info_to_caps(&layout)).get());
  }
};

VideoWriter::VideoWriter() : state_(std::make_unique<State>()) {}
VideoWriter::~VideoWriter() = default;

absl::Status VideoWriter::Check(const std::filesystem::path& file) {
  return FormatOf(file).status();
}

absl::StatusOr<std::unique_ptr<VideoWriter>> VideoWriter::Create(const std::filesystem::path& file,
                                                                 double fps) {
  ASSIGN_OR_RETURN(const VideoFormat format, FormatOf(file));
  // The file's name is set as a property, so that it cannot be read as syntax.
  const std::string description =
      fmt::format("appsrc name=frames format=time ! {} name=encoder ! {} ! filesink name=file",
                  format.h264 ? "x264enc speed-preset=superfast" : "jpegenc", format.muxer);
  std::unique_ptr<VideoWriter> writer(new VideoWriter);
  State& state = *writer->state_;
  state.name = file;
  state.h264 = format.h264;
  state.fps = fps > 0 ? fps : kFallbackFps;
  g_autoptr(GError) error = nullptr;
  state.pipeline.reset(
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error));
  if (state.pipeline == nullptr) return state.Failure(error->message);

  state.frames = GST_APP_SRC(state.Element("frames").get());
  g_object_set(state.Element("file").get(), "location", file.c_str(), nullptr);
  if (gst_element_set_state(state.pipeline.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
    RETURN_IF_ERROR(state.Await(0));
    return state.Failure("the encoder did not start");
  }
  return writer;
}

absl::Status VideoWriter::Write(const cv::Mat& bgr, double seconds) {
  State& state = *state_;
  if (state.size.empty()) {
    state.Start(bgr.size());
  } else {
    // Timestamps that stall or jump, as in joined recordings, move on by one frame.
    const double gap = seconds - state.last_seconds;
    state.position += gap > 0 && gap <= kLongestGapSeconds ? gap : 1 / state.fps;
  }
  state.last_seconds = seconds;

  // A blocking appsrc would never wake after an error further down, such as a full disk.
  while (gst_app_src_get_current_level_buffers(state.frames) >= kQueuedFrames) {
    RETURN_IF_ERROR(state.Await(kQueuePoll));
  }
  cv::Mat scaled = bgr;
  if (bgr.size() != state.size) cv::resize(bgr, scaled, state.size, 0, 0, cv::INTER_AREA);
  GstBuffer* buffer = ToYuvBuffer(scaled, state.layout);
  GST_BUFFER_PTS(buffer) = std::llround(state.position * GST_SECOND);
  GST_BUFFER_DURATION(buffer) = std::llround(GST_SECOND / state.fps);
  gst_app_src_push_buffer(state.frames, buffer);
  return state.Await(0);
}

absl::Status VideoWriter::Finish() {
  if (state_->size.empty()) return state_->Failure("there were no frames");
  gst_app_src_end_of_stream(state_->frames);
  return state_->Await(GST_CLOCK_TIME_NONE);
}

}  // namespace rankmask
