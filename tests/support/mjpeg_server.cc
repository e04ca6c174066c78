#include "tests/support/mjpeg_server.h"

#include <fmt/format.h>
#include <httplib.h>

#include "pipeline/codecs/jpeg.h"
#include "pipeline/frame.h"
#include "tests/support/clips.h"
#include "tests/support/wait.h"

namespace rankmask {

struct MjpegServer::State {
  void Stream(const httplib::Request& request, httplib::Response& response) {
    const auto [header, credentials] =
        httplib::make_basic_authentication_header(options.username, options.password);
    if (!options.username.empty() && request.get_header_value(header) != credentials) {
      response.status = 401;
      response.set_header("WWW-Authenticate", "Basic realm=\"camera\"");
      return;
    }
    ++connections;
    response.set_content_provider(
        "multipart/x-mixed-replace; boundary=frame",
        [this, born = generation.load(), start = SteadyClock::now(), index = 0](
            size_t, httplib::DataSink& sink) mutable {
          std::this_thread::sleep_until(start + FromSeconds(1.0 * index / options.fps));
          const std::string& part = parts[index++ % parts.size()];
          if (generation != born || !sink.is_writable()) return false;
          return frozen || sink.write(part.data(), part.size());
        });
  }

  void ServeFile(const httplib::Request& request, httplib::Response& response) {
    const std::lock_guard lock(mutex);
    const auto file = files.find(request.path);
    response.status = file == files.end() ? 404 : 200;
    if (file != files.end()) response.set_content(file->second.first, file->second.second);
  }

  MjpegServerOptions options;
  std::vector<std::string> parts;
  std::atomic<bool> frozen = false;
  std::atomic<int> generation = 0;
  std::atomic<int> connections = 0;
  std::mutex mutex;
  std::map<std::string, std::pair<std::string, std::string>> files;
  TempFolder folder;
  std::unique_ptr<httplib::Server> server = std::make_unique<httplib::Server>();
  int port = 0;
  std::thread thread;
};

MjpegServer::MjpegServer(const MjpegServerOptions& options) : state_(std::make_unique<State>()) {
  state_->options = options;
  for (const Picture& frame :
       DemoFrames(options.size, options.fps, options.fps * options.seconds)) {
    const std::string jpeg = EncodeJpeg(frame, false).value();
    state_->parts.push_back(
        fmt::format("--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n{}\r\n",
                    jpeg.size(), jpeg));
  }
  if (options.tls) {
    WriteCertificate(state_->folder);
    state_->server = std::make_unique<httplib::SSLServer>(certificate().c_str(),
                                                          (state_->folder / "key.pem").c_str());
  }
  httplib::Server& server = *state_->server;
  server.set_keep_alive_max_count(1);
  server.Get("/camera", std::bind_front(&State::Stream, state_.get()));
  server.Get("/moved", [](const auto&, auto& response) { response.set_redirect("/camera"); });
  server.Get(".*", std::bind_front(&State::ServeFile, state_.get()));
  state_->port = server.bind_to_any_port("127.0.0.1");
  state_->thread = std::thread([&server] { server.listen_after_bind(); });
  if (!WaitFor([&] { return server.is_running(); })) std::abort();
}

MjpegServer::~MjpegServer() {
  Close();
  state_->server->stop();
  state_->thread.join();
}

std::string MjpegServer::url(const std::string& path) const {
  return fmt::format("http{}://127.0.0.1:{}{}", state_->options.tls ? "s" : "", state_->port, path);
}

void MjpegServer::Serve(const std::string& path, const std::string& body,
                        const std::string& content_type) {
  const std::lock_guard lock(state_->mutex);
  state_->files[path] = {body, content_type};
}

std::string MjpegServer::certificate() const { return state_->folder / "certificate.pem"; }
int MjpegServer::connections() const { return state_->connections; }
void MjpegServer::Freeze(bool frozen) { state_->frozen = frozen; }
void MjpegServer::Close() { ++state_->generation; }

}  // namespace rankmask
