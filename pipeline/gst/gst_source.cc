#include "pipeline/gst/gst_source.h"

#include <fmt/format.h>
#include <gst/app/gstappsink.h>

#include <cmath>
#include <mutex>

#include "pipeline/gst/backlog_guard.h"
#include "pipeline/gst/bus_errors.h"
#include "pipeline/gst/sample_reader.h"
#include "pipeline/gst/watchdog.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

// A network peer may send this much without completing a frame, and this much may await decoding.
constexpr int kMaxPendingBytes = 64 << 20;

// Lets GStreamer call a member function: the object comes last, as the callback's user data.
template <auto Method>
struct Thunk;
template <typename Object, typename Return, typename... Args, Return (Object::*Method)(Args...)>
struct Thunk<Method> {
  static Return Call(Args... args, gpointer object) {
    return (static_cast<Object*>(object)->*Method)(args...);
  }
};

// One run of:  input -> parsebin [-> queue] [-> decoder] -> videoconvert -> appsink
// A file is read, decoded and delivered on one thread. videoconvert passes I420 and grey through.
class Session {
 public:
  Session(const SourceAddress& address, const SourceOptions& options, Playback playback,
          DepthMapper& depth, const SourceSink& sink)
      : address_(address),
        options_(options),
        sink_(sink),
        from_file_(address.kind == SourceKind::kPath),
        watched_(!from_file_ || playback == Playback::kLive),
        sheds_load_(!from_file_ && playback == Playback::kLive),
        reader_(depth, options.assumed_fps, sheds_load_),
        watchdog_(SteadyClock::now(), FromSeconds(options.timeout_seconds)),
        pipeline_(GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr)))),
        bus_(gst_element_get_bus(pipeline_.get())) {}

  // Waits for the streaming threads, so no callback outlives the session.
  ~Session() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

  absl::Status Run(const std::stop_token& stop) {
    RETURN_IF_ERROR(Build());
    const std::stop_callback on_stop(stop, [this] { End(absl::CancelledError("stopped")); });
    // A failure here also reaches the bus, with its cause.
    gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
    absl::Status status = AwaitEnd();
    const std::lock_guard lock(mutex_);
    if (!failure_.ok()) return failure_;
    if (watchdog_.has_frame() || !(status.ok() || absl::IsDataLoss(status))) return status;
    if (has_stream_ && head_ == nullptr)
      return absl::InvalidArgumentError("not a video: it has no video track");
    if (status.ok()) return absl::DataLossError("it ended before any frame could be decoded");
    if (address_.kind == SourceKind::kRtsp) return status;
    return absl::DataLossError(
        fmt::format("not a video that can be read ({})", std::string(status.message())));
  }

 private:
  GstBin* bin() { return GST_BIN(pipeline_.get()); }

  template <auto Method>
  void Connect(GstElement* element, const char* signal) {
    g_signal_connect(element, signal, G_CALLBACK(Thunk<Method>::Call), this);
  }

  template <auto Method>
  void Probe(GstElement* element, const char* pad_name, int types) {
    const GstHandle<GstPad> pad(gst_element_get_static_pad(element, pad_name));
    gst_pad_add_probe(pad.get(), static_cast<GstPadProbeType>(types), Thunk<Method>::Call, this,
                      nullptr);
  }

  absl::Status Build() {
    ASSIGN_OR_RETURN(GstElement * input, AddInput(bin(), address_, options_));
    ASSIGN_OR_RETURN(parser_, AddElement(bin(), "parsebin"));
    ASSIGN_OR_RETURN(converter_, AddElement(bin(), "videoconvert"));
    ASSIGN_OR_RETURN(GstElement * output, AddElement(bin(), "appsink"));

    if (address_.kind == SourceKind::kRtsp) {
      Connect<&Session::OnSelectTrack>(input, "select-stream");
      Connect<&Session::OnTrack>(input, "pad-added");
    } else {
      gst_element_link(input, parser_);
    }
    if (!from_file_) Probe<&Session::OnData>(parser_, "sink", GST_PAD_PROBE_TYPE_BUFFER);
    Connect<&Session::OnSelectElement>(parser_, "autoplug-select");
    Connect<&Session::OnStream>(parser_, "pad-added");

    // Dithering would add a pattern to every frame of 10-bit video.
    g_object_set(converter_, "dither", GST_VIDEO_DITHER_NONE, nullptr);
    Probe<&Session::OnEvent>(converter_, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM);
    g_object_set(output, "caps", SampleReader::AcceptedCaps().get(), "sync", FALSE, "async", FALSE,
                 "enable-last-sample", FALSE, "wait-on-eos", FALSE, nullptr);
    Probe<&Session::OnQuery>(output, "sink", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM);
    GstAppSinkCallbacks callbacks{};
    callbacks.new_sample = Thunk<&Session::OnSample>::Call;
    gst_app_sink_set_callbacks(GST_APP_SINK(output), &callbacks, this, nullptr);
    gst_element_link_pads_full(converter_, "src", output, "sink", GST_PAD_LINK_CHECK_NOTHING);
    return absl::OkStatus();
  }

  absl::Status AwaitEnd() {
    constexpr auto kWanted =
        static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING |
                                    GST_MESSAGE_QOS | GST_MESSAGE_APPLICATION);
    while (true) {
      const std::chrono::nanoseconds left = watchdog_.TimeLeft(SteadyClock::now());
      if (watched_ && left.count() <= 0) {
        return absl::DeadlineExceededError(
            fmt::format("no frame came within {} s", options_.timeout_seconds));
      }
      const MessageHandle message(gst_bus_timed_pop_filtered(
          bus_.get(), watched_ ? left.count() : GST_CLOCK_TIME_NONE, kWanted));
      if (!message) continue;
      const GstMessageType type = GST_MESSAGE_TYPE(message.get());
      if (type == GST_MESSAGE_ERROR) return ExplainBusMessage(message.get(), address_, has_data_);
      if (type == GST_MESSAGE_WARNING) {
        sink_.on_warning(
            std::string(ExplainBusMessage(message.get(), address_, has_data_).message()));
      } else if (type == GST_MESSAGE_QOS) {
        sink_.on_warning("a frame could not be decoded");
      } else {
        return absl::OkStatus();
      }
    }
  }

  // Ends the run from any thread. The first cause stands.
  void End(const absl::Status& status) {
    {
      const std::lock_guard lock(mutex_);
      failure_.Update(status);
    }
    ended_ = true;
    gst_bus_post(bus_.get(), gst_message_new_application(nullptr, gst_structure_new_empty("end")));
  }

  gboolean OnSelectTrack(GstElement*, guint, GstCaps* caps) {
    const std::string media =
        Text(gst_structure_get_string(gst_caps_get_structure(caps, 0), "media"));
    return static_cast<gboolean>(media == "video" && !std::exchange(has_track_, true));
  }

  void OnTrack(GstElement*, GstPad* pad) { LinkIfFree(pad, parser_); }

  static void LinkIfFree(GstPad* pad, GstElement* element) {
    const GstHandle<GstPad> input(gst_element_get_static_pad(element, "sink"));
    if (gst_pad_is_linked(input.get()) == FALSE) {
      gst_pad_link_full(pad, input.get(), GST_PAD_LINK_CHECK_NOTHING);
    }
  }

  int OnSelectElement(GstElement*, GstPad*, GstCaps* caps, GstElementFactory* factory) {
    // GstAutoplugSelectResult is in no public header.
    constexpr int kTry = 0;
    constexpr int kSkip = 2;
    const bool outermost = !std::exchange(has_container_, true);
    if (ReadsOnlyItsInput(factory)) return kTry;
    // An unknown demuxer on a side stream, such as subtitles, is no reason to give up.
    if (outermost) {
      End(absl::InvalidArgumentError(fmt::format(
          "not a video but a playlist or an unsupported container ({})", MediaType(caps))));
    }
    return kSkip;
  }

  // The first video stream is decoded and the rest stay unlinked. A transport stream may replace
  // its streams midway, which frees the decoder for the next.
  void OnStream(GstElement*, GstPad* pad) {
    has_stream_ = true;
    CapsHandle caps(gst_pad_get_current_caps(pad));
    if (!caps) caps.reset(gst_pad_query_caps(pad, nullptr));
    const std::string type = MediaType(caps.get());
    if (!type.starts_with("video/") && !type.starts_with("image/")) {
      gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                        Thunk<&Session::OnSideEvent>::Call, this, nullptr);
      return;
    }
    if (head_ == nullptr) {
      if (const absl::Status status = BuildDecoding(caps.get()); !status.ok()) return End(status);
    }
    LinkIfFree(pad, head_);
  }

  // Without video, the end of the input would never reach the sink.
  GstPadProbeReturn OnSideEvent(GstPad*, GstPadProbeInfo* info) {
    if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) == GST_EVENT_EOS && head_ == nullptr) {
      End(absl::OkStatus());
    }
    return GST_PAD_PROBE_OK;
  }

  absl::Status BuildDecoding(GstCaps* caps) {
    RETURN_IF_ERROR(CheckFrameSize(caps));
    GstElement* first = converter_;
    const auto prepend = [&](GstElement* element) {
      gst_element_link_pads_full(element, "src", first, "sink", GST_PAD_LINK_CHECK_NOTHING);
      gst_element_sync_state_with_parent(element);
      first = element;
    };
    const bool encoded = MediaType(caps) != "video/x-raw";
    if (encoded) {
      ASSIGN_OR_RETURN(GstElement * decoder, AddDecoder(bin(), caps, options_));
      Probe<&Session::OnEvent>(decoder, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM);
      prepend(decoder);
      if (GstElement* adapter = AddAdapterIfNeeded(bin(), caps, decoder)) prepend(adapter);
    }
    Probe<&Session::OnDecodeStart>(first, "sink", GST_PAD_PROBE_TYPE_BUFFER);
    if (encoded && sheds_load_) {
      ASSIGN_OR_RETURN(GstElement * queue, AddElement(bin(), "queue"));
      g_object_set(queue, "max-size-buffers", 1000U, "max-size-time", guint64{0}, "max-size-bytes",
                   guint{kMaxPendingBytes}, "silent", TRUE, nullptr);
      Probe<&Session::OnEnqueue>(queue, "sink", GST_PAD_PROBE_TYPE_BUFFER);
      Probe<&Session::OnDequeue>(queue, "src", GST_PAD_PROBE_TYPE_BUFFER);
      prepend(queue);
    }
    head_ = first;
    return absl::OkStatus();
  }

  GstPadProbeReturn OnData(GstPad*, GstPadProbeInfo* info) {
    has_data_ = true;
    watchdog_.NoteData(SteadyClock::now());
    pending_bytes_ += gst_buffer_get_size(GST_PAD_PROBE_INFO_BUFFER(info));
    if (pending_bytes_ > kMaxPendingBytes && address_.kind != SourceKind::kDevice && !ended_) {
      End(absl::ResourceExhaustedError(
          fmt::format("{} MB came without a whole frame", kMaxPendingBytes >> 20)));
    }
    return ended_ ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
  }

  GstPadProbeReturn OnEnqueue(GstPad*, GstPadProbeInfo*) {
    pending_bytes_ = 0;
    backlog_.Enter(SteadyClock::now());
    return GST_PAD_PROBE_OK;
  }

  GstPadProbeReturn OnDequeue(GstPad*, GstPadProbeInfo* info) {
    const bool keyframe =
        !GST_BUFFER_FLAG_IS_SET(GST_PAD_PROBE_INFO_BUFFER(info), GST_BUFFER_FLAG_DELTA_UNIT);
    const BacklogGuard::Verdict verdict = backlog_.Leave(SteadyClock::now(), keyframe);
    if (verdict == BacklogGuard::Verdict::kLate) sink_.on_skipped(1);
    return verdict == BacklogGuard::Verdict::kDecode ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
  }

  GstPadProbeReturn OnDecodeStart(GstPad*, GstPadProbeInfo*) {
    pending_bytes_ = 0;
    decode_start_ = SteadyClock::now();
    return ended_ ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
  }

  // On both sides of the decoder, so that a huge frame is refused before memory is spent on it.
  GstPadProbeReturn OnEvent(GstPad*, GstPadProbeInfo* info) {
    GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
    if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event, &caps);
      if (const absl::Status status = CheckFrameSize(caps); !status.ok()) End(status);
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
      GstTagList* tags = nullptr;
      gst_event_parse_tag(event, &tags);
      reader_.NoteTags(tags);
    }
    return GST_PAD_PROBE_OK;
  }

  // A decoder copies each frame to remove its padding, unless the sink says that it takes strides
  // and offers a pool.
  GstPadProbeReturn OnQuery(GstPad*, GstPadProbeInfo* info) {
    GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    GstCaps* caps = nullptr;
    gst_query_parse_allocation(query, &caps, nullptr);
    if (GstVideoInfo video; caps != nullptr && gst_video_info_from_caps(&video, caps) != FALSE) {
      const GstHandle<GstBufferPool> pool(gst_video_buffer_pool_new());
      gst_query_add_allocation_pool(query, pool.get(), static_cast<guint>(video.size), 0, 0);
    }
    return GST_PAD_PROBE_HANDLED;
  }

  GstFlowReturn OnSample(GstAppSink* output) {
    const SampleHandle sample(gst_app_sink_try_pull_sample(output, 0));
    if (!sample || ended_) return GST_FLOW_FLUSHING;
    absl::StatusOr<Frame> frame = reader_.Read(sample.get());
    if (!frame.ok()) {
      sink_.on_warning(std::string(frame.status().message()));
      return GST_FLOW_OK;
    }
    if (frame->sequence <= 2) sink_.on_info(Info(GST_ELEMENT(output)));
    frame->MarkDecoded(decode_start_);
    watchdog_.BeginFrame();
    sink_.on_frame(*std::move(frame));
    decode_start_ = SteadyClock::now();
    watchdog_.EndFrame(decode_start_);
    return GST_FLOW_OK;
  }

  SourceInfo Info(GstElement* output) const {
    SourceInfo info = reader_.info();
    gint64 duration = 0;
    if (from_file_ && gst_element_query_duration(output, GST_FORMAT_TIME, &duration) != FALSE &&
        duration > 0) {
      info.frame_estimate = std::llround(info.fps * static_cast<double>(duration) / GST_SECOND);
    }
    return info;
  }

  const SourceAddress& address_;
  const SourceOptions& options_;
  const SourceSink& sink_;
  const bool from_file_;
  const bool watched_;
  const bool sheds_load_;
  SampleReader reader_;
  Watchdog watchdog_;
  BacklogGuard backlog_;

  std::mutex mutex_;  // Guards failure_.
  absl::Status failure_;
  std::atomic<bool> ended_ = false;
  std::atomic<size_t> pending_bytes_ = 0;
  std::atomic<SteadyClock::time_point> decode_start_;
  bool has_track_ = false;
  bool has_container_ = false;
  std::atomic<bool> has_data_ = false;
  std::atomic<bool> has_stream_ = false;

  GstHandle<GstElement> pipeline_;
  GstHandle<GstBus> bus_;
  GstElement* parser_ = nullptr;
  GstElement* converter_ = nullptr;
  std::atomic<GstElement*> head_ = nullptr;  // Where the parsed video goes.
};

class GstSource final : public Source {
 public:
  GstSource(SourceAddress address, SourceOptions options, Playback playback)
      : address_(std::move(address)), options_(std::move(options)), playback_(playback) {}

  absl::Status Run(const SourceSink& sink, std::stop_token stop) override {
    InitGStreamer();
    return Session(address_, options_, playback_, depth_, sink).Run(stop);
  }

 private:
  SourceAddress address_;
  SourceOptions options_;
  Playback playback_;
  DepthMapper depth_;  // Outlives connections, as the model does.
};

}  // namespace

std::unique_ptr<Source> MakeGstSource(SourceAddress address, SourceOptions options,
                                      Playback playback) {
  return std::make_unique<GstSource>(std::move(address), std::move(options), playback);
}

}  // namespace rankmask
