#include "pipeline/codecs/video_writer.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <gst/app/gstappsrc.h>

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
  std::string_view elements;
};

constexpr std::array<VideoFormat, 3> kFormats = {
    {{".mp4", "x264enc name=x264 speed-preset=superfast ! mp4mux"},
     {".mkv", "x264enc name=x264 speed-preset=superfast ! matroskamux"},
     {".avi", "jpegenc ! avimux"}}};

// Holds no text of the user's.
absl::StatusOr<std::string> DescribePipeline(const std::filesystem::path& file) {
  InitGStreamer();
  const std::string extension = absl::AsciiStrToLower(file.extension().native());
  for (const VideoFormat& format : kFormats) {
    if (format.extension != extension) continue;
    g_autoptr(GstElementFactory) x264 = gst_element_factory_find("x264enc");
    if (x264 == nullptr && format.elements.starts_with("x264enc")) {
      return absl::FailedPreconditionError(
          "there is no H.264 encoder; install gstreamer1.0-plugins-ugly, or write an .avi file");
    }
    return fmt::format(
        "appsrc name=frames format=time ! videoconvert ! video/x-raw,format=I420 ! {} ! "
        "filesink name=file",
        format.elements);
  }
  return absl::InvalidArgumentError(file.native() + " must end in .mp4, .mkv or .avi");
}

}  // namespace

struct VideoWriter::State {
  std::string name;
  double fps = 0;
  GstHandle<GstElement> pipeline;
  GstAppSrc* frames = nullptr;  // Owned by the pipeline.
  absl::Status failure;

  cv::Size size;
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
    int numerator = 0;
    int denominator = 1;
    gst_util_double_to_fraction(fps, &numerator, &denominator);
    const cv::Size even = EvenSize();
    g_autoptr(GstCaps) caps = gst_caps_new_simple(
        "video/x-raw", "format", G_TYPE_STRING, "BGRx", "width", G_TYPE_INT, even.width, "height",
        G_TYPE_INT, even.height, "framerate", GST_TYPE_FRACTION, numerator, denominator, nullptr);
    gst_app_src_set_caps(frames, caps);
    const GstHandle<GstElement> x264 = Element("x264");
    if (x264 == nullptr) return;
    g_object_set(x264.get(), "bitrate", std::max(size.area() / kPixelsPerKilobit, kLeastKilobits),
                 nullptr);
  }

  cv::Size EvenSize() const { return (size + cv::Size(1, 1)) / 2 * 2; }
};

VideoWriter::VideoWriter() : state_(std::make_unique<State>()) {}
VideoWriter::~VideoWriter() = default;

absl::Status VideoWriter::Check(const std::filesystem::path& file) {
  return DescribePipeline(file).status();
}

absl::StatusOr<std::unique_ptr<VideoWriter>> VideoWriter::Create(const std::filesystem::path& file,
                                                                 double fps) {
  ASSIGN_OR_RETURN(const std::string description, DescribePipeline(file));
  std::unique_ptr<VideoWriter> writer(new VideoWriter);
  State& state = *writer->state_;
  state.name = file;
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
  auto* pixels = new cv::Mat(state.EvenSize(), CV_8UC4, cv::Scalar());
  cv::cvtColor(scaled, (*pixels)(cv::Rect({}, state.size)), cv::COLOR_BGR2BGRA);

  const size_t length = pixels->total() * pixels->elemSize();
  GstBuffer* buffer =
      gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, pixels->data, length, 0, length, pixels,
                                  [](void* owner) { delete static_cast<cv::Mat*>(owner); });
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
