#include "tests/support/rtsp_server.h"

#include <fmt/format.h>
#include <gst/app/gstappsrc.h>
#include <gst/rtsp-server/rtsp-server.h>

#include <atomic>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "pipeline/gst/elements.h"
#include "tests/support/clips.h"
#include "tests/support/wait.h"

namespace rankmask {
namespace {

template <typename Object>
using Owned = Handle<Object, g_object_unref>;
using Clip = std::vector<std::string>;  // H.264 access units.

Clip AccessUnits(const std::string& stream) {
  const std::string delimiter("\0\0\0\1\x09", 5);
  Clip clip;
  for (size_t start = 0; start != std::string::npos;) {
    const size_t end = stream.find(delimiter, start + 1);
    clip.push_back(stream.substr(start, end - start));
    start = end;
  }
  return clip;
}

// Servers with the same picture share one encoding.
const Clip& EncodedDemo(const RtspServerOptions& options) {
  static std::mutex mutex;
  static auto& clips = *new std::map<std::array<int, 4>, Clip>;
  const std::lock_guard lock(mutex);
  Clip& clip = clips[{options.size.width, options.size.height, options.fps, options.seconds}];
  if (!clip.empty()) return clip;
  const TempFolder folder;
  WriteClip(folder / "demo.h264",
            DemoFrames(options.size, options.fps, options.fps * options.seconds), options.fps,
            {"-c:v", "libx264", "-preset", "superfast", "-crf", "20", "-bf", "0", "-threads", "1",
             "-g", std::to_string(options.fps), "-x264-params", "aud=1"});
  return clip = AccessUnits(folder.Read("demo.h264"));
}

Clip Recorded(const std::string& file) {
  const TempFolder folder;
  Ffmpeg({"-i", file, "-c", "copy", "-bsf:v", "h264_mp4toannexb,h264_metadata=aud=insert",
          folder / "clip.h264"});
  return AccessUnits(folder.Read("clip.h264"));
}

// Feeds one connection. The server's clock paces it.
struct Feed {
  std::shared_ptr<const Clip> clip;
  int fps;
  std::shared_ptr<std::atomic<bool>> frozen;
  uint64_t frames = 0;

  static void Push(GstAppSrc* source, guint, gpointer data) {
    auto& feed = *static_cast<Feed*>(data);
    const std::string& unit = (*feed.clip)[feed.frames % feed.clip->size()];
    GstBuffer* buffer = gst_buffer_new_memdup(unit.data(), unit.size());
    GST_BUFFER_PTS(buffer) = GST_BUFFER_DTS(buffer) = feed.frames++ * GST_SECOND / feed.fps;
    gst_app_src_push_buffer(source, buffer);
  }

  // The first frame always passes, since the server describes the stream from it.
  static GstPadProbeReturn Gate(GstPad*, GstPadProbeInfo*, gpointer data) {
    const auto& feed = *static_cast<Feed*>(data);
    if (!*feed.frozen || feed.frames <= 1) return GST_PAD_PROBE_OK;
    std::this_thread::sleep_for(std::chrono::milliseconds(1000 / feed.fps));
    return GST_PAD_PROBE_DROP;
  }
};

}  // namespace

struct RtspServer::State {
  RtspServerOptions options;
  std::shared_ptr<const Clip> clip = std::make_shared<Clip>(
      options.recording.empty() ? EncodedDemo(options) : Recorded(options.recording));
  TempFolder folder{};
  std::shared_ptr<std::atomic<bool>> frozen = std::make_shared<std::atomic<bool>>(false);
  std::atomic<int> connections = 0;
  std::atomic<int> audio_setups = 0;
  std::atomic<int> hangs_ended = 0;
  int port = 0;
  Handle<GMainContext, g_main_context_unref> context{g_main_context_new()};
  Handle<GMainLoop, g_main_loop_unref> loop{g_main_loop_new(context.get(), FALSE)};
  Owned<GstRTSPServer> server{gst_rtsp_server_new()};
  GSource* listener = nullptr;
  std::thread thread{};

  static void OnMedia(GstRTSPMediaFactory*, GstRTSPMedia* media, State* self) {
    const GstHandle<GstElement> bin(gst_rtsp_media_get_element(media));
    const GstHandle<GstElement> source(gst_bin_get_by_name(GST_BIN(bin.get()), "video"));
    if (!source) return;
    auto* feed = new Feed{self->clip, self->options.fps, self->frozen};
    GstAppSrcCallbacks callbacks{};
    callbacks.need_data = Feed::Push;
    gst_app_src_set_callbacks(GST_APP_SRC(source.get()), &callbacks, feed,
                              [](gpointer data) { delete static_cast<Feed*>(data); });
    const GstHandle<GstPad> pad(gst_element_get_static_pad(source.get(), "src"));
    gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, Feed::Gate, feed, nullptr);
  }

  static void OnSetup(GstRTSPClient*, GstRTSPContext* request, State* self) {
    if (self->options.audio && gst_rtsp_stream_get_index(request->stream) == 0) {
      ++self->audio_setups;
    }
  }

  // When a send fails, gst-rtsp-server 1.22 queues a call to close the client and holds no
  // reference for it. This keeps the client alive until any such call has run.
  static void OnClosed(GstRTSPClient* client, State* self) {
    const Handle<GSource, g_source_unref> later(g_timeout_source_new(200));
    g_source_set_priority(later.get(), G_PRIORITY_LOW);
    g_source_set_callback(
        later.get(), [](gpointer) { return G_SOURCE_REMOVE; }, g_object_ref(client),
        g_object_unref);
    g_source_attach(later.get(), self->context.get());
  }

  static void OnClient(GstRTSPServer*, GstRTSPClient* client, State* self) {
    ++self->connections;
    g_signal_connect(client, "closed", G_CALLBACK(OnClosed), self);
    g_signal_connect(client, "setup-request", G_CALLBACK(OnSetup), self);
  }

  void Mount() {
    GstRTSPMediaFactory* factory = gst_rtsp_media_factory_new();
    std::string launch = fmt::format(
        "( {} appsrc name=video format=time "
        "caps=video/x-h264,stream-format=byte-stream,alignment=au ! "
        "rtph264pay name=pay{:d} pt=96 config-interval=-1 )",
        options.audio ? "audiotestsrc is-live=true ! mulawenc ! rtppcmupay name=pay0" : "",
        options.audio);
    if (!options.encoder.empty()) {
      launch = fmt::format(
          "( videotestsrc is-live=true ! video/x-raw,format=I420,width={},height={},framerate={}/1 "
          "! {} name=pay0 )",
          options.size.width, options.size.height, options.fps, options.encoder);
    }
    gst_rtsp_media_factory_set_launch(factory, launch.c_str());
    gst_rtsp_media_factory_set_protocols(
        factory, options.udp ? GST_RTSP_LOWER_TRANS_UDP : GST_RTSP_LOWER_TRANS_TCP);
    gst_rtsp_media_factory_add_role(factory, "viewer", GST_RTSP_PERM_MEDIA_FACTORY_ACCESS,
                                    G_TYPE_BOOLEAN, TRUE, GST_RTSP_PERM_MEDIA_FACTORY_CONSTRUCT,
                                    G_TYPE_BOOLEAN, TRUE, nullptr);
    g_signal_connect(factory, "media-configure", G_CALLBACK(OnMedia), this);
    const Owned<GstRTSPMountPoints> mounts(gst_rtsp_server_get_mount_points(server.get()));
    gst_rtsp_mount_points_add_factory(mounts.get(), "/camera", factory);
  }

  void Guard() {
    const Owned<GstRTSPAuth> auth(gst_rtsp_auth_new());
    const Handle<GstRTSPToken, UnrefMiniObject> token(
        gst_rtsp_token_new(GST_RTSP_TOKEN_MEDIA_FACTORY_ROLE, G_TYPE_STRING, "viewer", nullptr));
    const char* user = options.username.c_str();
    if (options.username.empty()) {
      gst_rtsp_auth_set_default_token(auth.get(), token.get());
    } else if (options.digest) {
      gst_rtsp_auth_set_supported_methods(auth.get(), GST_RTSP_AUTH_DIGEST);
      gst_rtsp_auth_add_digest(auth.get(), user, options.password.c_str(), token.get());
    } else {
      const std::string basic =
          TakeString(gst_rtsp_auth_make_basic(user, options.password.c_str()));
      gst_rtsp_auth_add_basic(auth.get(), basic.c_str(), token.get());
    }
    if (options.tls) {
      WriteCertificate(folder);
      const Owned<GTlsCertificate> certificate(g_tls_certificate_new_from_files(
          (folder / "certificate.pem").c_str(), (folder / "key.pem").c_str(), nullptr));
      gst_rtsp_auth_set_tls_certificate(auth.get(), certificate.get());
    }
    gst_rtsp_server_set_auth(server.get(), auth.get());
  }

  // Runs the action on the server's thread.
  std::future<void> Post(std::function<void()> action) const {
    using Task = std::packaged_task<void()>;
    auto* task = new Task(std::move(action));
    std::future<void> done = task->get_future();
    const Handle<GSource, g_source_unref> idle(g_idle_source_new());
    g_source_set_callback(
        idle.get(),
        [](gpointer data) {
          (*static_cast<Task*>(data))();
          return G_SOURCE_REMOVE;
        },
        task, [](gpointer data) { delete static_cast<Task*>(data); });
    g_source_attach(idle.get(), context.get());
    return done;
  }

  void EndHang() {
    ++hangs_ended;
    hangs_ended.notify_all();
  }

  void Invoke(std::function<void()> action) {
    EndHang();
    Post(std::move(action)).get();
  }

  // Cuts the sockets and lets the server notice. Gives the number of clients that are still there.
  int CutConnections() {
    int clients = 0;
    const auto cut = [](GstRTSPServer*, GstRTSPClient* client, gpointer count) {
      ++*static_cast<int*>(count);
      GstRTSPConnection* connection = gst_rtsp_client_get_connection(client);
      if (GSocket* socket = gst_rtsp_connection_get_read_socket(connection)) {
        g_socket_shutdown(socket, TRUE, TRUE, nullptr);
      }
      return GST_RTSP_FILTER_KEEP;
    };
    Invoke([&] { gst_rtsp_server_client_filter(server.get(), cut, &clients); });
    return clients;
  }
};

RtspServer::RtspServer(const RtspServerOptions& options) {
  InitGStreamer();
  state_.reset(new State{options});
  GstRTSPServer* server = state_->server.get();
  gst_rtsp_server_set_address(server, "127.0.0.1");
  // With no threads of their own, clients run on this server's loop.
  const Owned<GstRTSPThreadPool> threads(gst_rtsp_server_get_thread_pool(server));
  gst_rtsp_thread_pool_set_max_threads(threads.get(), 0);
  g_signal_connect(server, "client-connected", G_CALLBACK(State::OnClient), state_.get());
  state_->Mount();
  state_->Guard();
  state_->thread = std::thread([this] { g_main_loop_run(state_->loop.get()); });
  Start();
}

RtspServer::~RtspServer() {
  Stop();
  (void)WaitFor([this] { return state_->CutConnections() == 0; });
  state_->Invoke([this] { g_main_loop_quit(state_->loop.get()); });
  state_->thread.join();
}

std::string RtspServer::url() const {
  return fmt::format("{}://127.0.0.1:{}/camera", state_->options.tls ? "rtsps" : "rtsp",
                     state_->port);
}

std::string RtspServer::certificate() const { return state_->folder / "certificate.pem"; }
int RtspServer::connections() const { return state_->connections; }
int RtspServer::audio_setups() const { return state_->audio_setups; }

void RtspServer::Freeze(bool frozen) {
  state_->EndHang();
  *state_->frozen = frozen;
}

void RtspServer::Hang() {
  Freeze(true);
  state_->Post([this, ended = state_->hangs_ended.load()] { state_->hangs_ended.wait(ended); });
}

void RtspServer::Close() { state_->CutConnections(); }

void RtspServer::Stop() {
  state_->Invoke([this] {
    GSource* listener = std::exchange(state_->listener, nullptr);
    if (listener == nullptr) return;
    g_source_destroy(listener);
    g_source_unref(listener);
  });
  Close();
}

void RtspServer::Start() {
  state_->Invoke([this] {
    if (state_->listener != nullptr) return;
    GstRTSPServer* server = state_->server.get();
    gst_rtsp_server_set_service(server, std::to_string(state_->port).c_str());
    state_->listener = gst_rtsp_server_create_source(server, nullptr, nullptr);
    if (state_->listener == nullptr) throw std::runtime_error("the RTSP server cannot listen");
    g_source_attach(state_->listener, state_->context.get());
    if (state_->port == 0) state_->port = gst_rtsp_server_get_bound_port(server);
  });
}

}  // namespace rankmask
