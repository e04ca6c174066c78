#pragma once

#include <gmock/gmock.h>
#include <grpcpp/client_context.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rankmask/v1/camera_service.grpc.pb.h"

namespace rankmask {

using Strings = std::map<std::string, std::string>;
using Stub = v1::CameraService::Stub;

inline constexpr const char* kSmallDemo = "demo://?width=160&height=96&fps=50";
// Nothing listens on this port.
inline constexpr const char* kDeadCamera = "rtsp://127.0.0.1:1/camera";
inline constexpr const char* kReadToken = "read-0123456789abcdef";
inline constexpr const char* kAdminToken = "admin-0123456789abcdef";

MATCHER_P2(Fails, code, text, "") {
  *result_listener << "code " << arg.error_code() << ": " << arg.error_message();
  return arg.error_code() == code && arg.error_message().find(text) != std::string::npos;
}

MATCHER(Succeeds, "") {
  *result_listener << arg.error_message();
  return arg.ok();
}

// A stream that is cancelled at the end of the scope.
template <typename Reader, typename Response>
struct Stream {
  std::unique_ptr<grpc::ClientContext> context;
  std::unique_ptr<Reader> reader;

  // Throws, which fails the test, if the stream has ended.
  Response Next() {
    Response response;
    if (reader->Read(&response)) return response;
    throw std::runtime_error("the stream ended: " + reader->Finish().error_message());
  }

  template <typename Condition>
  Response Until(Condition holds) {
    while (true) {
      if (Response response = Next(); holds(response)) return response;
    }
  }

  v1::Result NextResult() {
    return Until([](const Response& response) { return response.has_result(); }).result();
  }

  grpc::Status End() {
    for (Response response; reader->Read(&response);) {
    }
    return reader->Finish();
  }
};

using ResultReader = Stream<grpc::ClientReader<v1::SubscribeResponse>, v1::SubscribeResponse>;
using FreshReader =
    Stream<grpc::ClientReaderWriter<v1::SubscribeFreshRequest, v1::SubscribeFreshResponse>,
           v1::SubscribeFreshResponse>;
using EventReader = Stream<grpc::ClientReader<v1::WatchEventsResponse>, v1::WatchEventsResponse>;

// Protobuf's text format, as in `cameras: "yard" max_fps: 2`.
void ParseText(const std::string& text, google::protobuf::Message& message);

struct HttpReply {
  int code = 0;  // Zero if there was no answer.
  std::string body;
};

// A user of both ports, on a connection of its own.
class Client {
 public:
  // With a `certificate` file it uses TLS.
  Client(const std::string& grpc, std::string http, const std::string& token = "",
         std::string certificate = "");

  std::unique_ptr<grpc::ClientContext> NewContext() const;
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  template <typename Request, typename Response>
  grpc::Status Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                    const std::string& text, Response* out = nullptr) {
    Request request;
    Response unused;
    ParseText(text, request);
    return (stub_.get()->*method)(NewContext().get(), request, out != nullptr ? out : &unused);
  }

  grpc::Status Add(const std::string& name, const Strings& settings);
  grpc::Status Update(const std::string& name, const Strings& settings,
                      const std::vector<std::string>& clear = {});
  // Nameless if there is no such camera.
  v1::Camera Camera(const std::string& name);
  [[nodiscard]] bool Reaches(const std::string& name, v1::CameraState state);

  ResultReader Subscribe(const std::string& text);
  FreshReader SubscribeFresh(const std::string& text);
  EventReader WatchEvents(const std::string& text);

  HttpReply Get(const std::string& path, const Strings& headers = {}) const;
  // The value of a series such as `name{camera="yard"}`.
  std::optional<double> Metric(const std::string& series) const;

  // Sent with every call and request.
  Strings headers;
  // How long a call or a stream may last.
  std::chrono::seconds patience{120};

 private:
  std::string http_;
  std::string certificate_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<Stub> stub_;
};

// One call of any method, in bytes. The request is `piece`, repeated.
grpc::Status CallRaw(const Client& client, const std::string& method, const std::string& piece,
                     std::string& answer, int repeats = 1);

// Sends `start` and then `filler` again and again, until the server hangs up. Gives its answer.
std::string SendRawHttp(const std::string& url, const std::string& start,
                        const std::string& filler = "");

}  // namespace rankmask
