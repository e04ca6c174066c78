#include "services/web/web_server.h"

#include <absl/strings/match.h>
#include <fmt/format.h>
#include <httplib.h>
#include <spdlog/spdlog.h>

#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "services/access/listening.h"
#include "services/web/connection.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

using httplib::Request;
using httplib::Response;

constexpr int kThreads = 32;
constexpr size_t kMaxBodyBytes = 1 << 20;
constexpr size_t kMaxHeaderBytes = 64 << 10;

int HttpCode(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
      return 400;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kAlreadyExists:
      return 409;
    case absl::StatusCode::kOutOfRange:
      return 413;
    case absl::StatusCode::kResourceExhausted:
      return 429;
    case absl::StatusCode::kUnavailable:
      return 503;
    default:
      return 500;
  }
}

void Refuse(const absl::Status& status, Response& response) {
  response.status = HttpCode(status.code());
  if (absl::IsUnauthenticated(status)) response.set_header("WWW-Authenticate", "Bearer");
  response.set_content(std::string(status.message()) + "\n", "text/plain; charset=utf-8");
}

// httplib would unpack a compressed body without any limit.
absl::Status CheckBody(const Request& request) {
  if (request.has_header("Content-Encoding") || request.has_header("Transfer-Encoding")) {
    return absl::InvalidArgumentError("send the body plain, with a Content-Length");
  }
  if (request.get_header_value<uint64_t>("Content-Length") <= kMaxBodyBytes)
    return absl::OkStatus();
  return absl::OutOfRangeError(
      fmt::format("the request is too large; the limit is {} bytes", kMaxBodyBytes));
}

// Turns off what would let a small request cost a lot: a reply repeated for each of many ranges,
// Brotli at its slowest level, and a wait for a body that was never announced.
void Tame(Request& request) {
  request.ranges.clear();
  const bool gzip = absl::StrContains(request.get_header_value("Accept-Encoding"), "gzip");
  request.headers.erase("Accept-Encoding");
  if (gzip) request.set_header("Accept-Encoding", "gzip");
  if (!request.has_header("Content-Length")) request.set_header("Content-Length", "0");
}

class RunningServer : public WebServer, private httplib::Server {
 public:
  RunningServer(const TlsIdentity& tls, Gatekeeper& gatekeeper, const std::vector<Route>& routes)
      : tls_(tls.context), gatekeeper_(gatekeeper) {
    set_socket_options(SetListeningOptions);
    set_tcp_nodelay(true);
    set_default_headers({{"Cache-Control", "no-store"},
                         {"Cross-Origin-Resource-Policy", "same-origin"},
                         {"X-Content-Type-Options", "nosniff"},
                         {"X-Frame-Options", "DENY"}});
    set_pre_routing_handler([](const Request& request, Response& response) {
      const absl::Status status = CheckBody(request);
      if (!status.ok()) Refuse(status, response);
      return status.ok() ? HandlerResponse::Unhandled : HandlerResponse::Handled;
    });
    // Without this, httplib sends the exception's text in a header.
    set_exception_handler([](const Request&, Response& response, const std::exception_ptr&) {
      spdlog::error("an HTTP request failed inside the server");
      Refuse(absl::InternalError("the request failed inside the server"), response);
    });
    for (const Route& route : routes) Add(route);
  }

  ~RunningServer() override {
    if (!listener_.joinable()) return;
    stop();
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
      for (const socket_t socket : open_) shutdown(socket, SHUT_RDWR);
    }
    listener_.join();
  }

  bool Listen(const HostPort& address) {
    port_ = address.port == 0 ? bind_to_any_port(address.host) : address.port;
    if (port_ < 0 || (address.port != 0 && !bind_to_port(address.host, port_))) return false;
    ::listen(svr_sock_, SOMAXCONN);  // httplib's backlog is five.
    // It makes its threads once it counts as running, and only from then on does stop work.
    new_task_queue = [this] {
      running_.set_value();
      return new httplib::ThreadPool(kThreads);
    };
    listener_ = std::thread([this] { listen_after_bind(); });
    running_.get_future().wait();
    return true;
  }

  int port() const override { return port_; }

 private:
  void Add(const Route& route) {
    const Handler handler = [this, route](const Request& request, Response& response) {
      absl::Status status = Admit(route, request);
      if (status.ok()) status = route.answer(request, response);
      if (!status.ok()) Refuse(status, response);
    };
    if (route.method == Route::kGet) Get(route.pattern, handler);
    if (route.method == Route::kPost) Post(route.pattern, handler);
  }

  absl::Status Admit(const Route& route, const Request& request) {
    if (!route.any_origin) {
      RETURN_IF_ERROR(gatekeeper_.CheckPage({request.get_header_value("Host"),
                                             request.get_header_value("Origin"),
                                             request.get_header_value("Sec-Fetch-Site"),
                                             request.get_header_value("Sec-Fetch-Dest")}));
    }
    return gatekeeper_.CheckToken(request.get_header_value("Authorization"), route.needed);
  }

  // On a kept connection httplib reads the body of a refused request as the next request, which
  // would let a foreign page forge its headers. So none is kept.
  bool process_and_close_socket(socket_t socket) override {
    std::unique_lock lock(mutex_);
    if (!stopping_) {
      open_.insert(socket);
      lock.unlock();
      {
        Connection connection(socket, tls_.get(), kMaxHeaderBytes + kMaxBodyBytes);
        bool closed = false;
        process_request(connection, /*close_connection=*/true, closed, Tame);
      }
      lock.lock();
      open_.erase(socket);
    }
    close(socket);
    return true;
  }

  const std::shared_ptr<SSL_CTX> tls_;
  Gatekeeper& gatekeeper_;
  int port_ = 0;
  std::promise<void> running_;
  std::mutex mutex_;
  std::set<socket_t> open_;
  bool stopping_ = false;
  std::thread listener_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<WebServer>> WebServer::Start(const HostPort& address,
                                                            const TlsIdentity& tls,
                                                            Gatekeeper& gatekeeper,
                                                            const std::vector<Route>& routes) {
  auto server = std::make_unique<RunningServer>(tls, gatekeeper, routes);
  if (!server->Listen(address)) {
    return absl::UnavailableError("HTTP cannot listen on " + ToString(address));
  }
  return server;
}

}  // namespace rankmask
