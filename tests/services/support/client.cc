#include "tests/services/support/client.h"

#include <google/protobuf/text_format.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <httplib.h>

#include <future>

#include "services/access/tls.h"
#include "services/state/files.h"
#include "tests/support/wait.h"

namespace rankmask {

void ParseText(const std::string& text, google::protobuf::Message& message) {
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) {
    throw std::runtime_error("bad request: " + text);
  }
}

Client::Client(const std::string& grpc, std::string http, const std::string& token,
               std::string certificate)
    : http_(std::move(http)), certificate_(std::move(certificate)) {
  if (!token.empty()) headers["authorization"] = "Bearer " + token;
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);  // So that a paused reader soon stalls.
  channel_ = grpc::CreateCustomChannel(
      grpc,
      certificate_.empty()
          ? grpc::InsecureChannelCredentials()
          : grpc::SslCredentials({ReadFile(certificate_, kMaxPemBytes).value(), "", ""}),
      arguments);
  stub_ = v1::CameraService::NewStub(channel_);
}

std::unique_ptr<grpc::ClientContext> Client::NewContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  context->set_deadline(std::chrono::system_clock::now() + patience);
  for (const auto& [name, value] : headers) context->AddMetadata(name, value);
  return context;
}

grpc::Status Client::Add(const std::string& name, const Strings& settings) {
  v1::AddCameraRequest request;
  request.set_name(name);
  request.mutable_settings()->insert(settings.begin(), settings.end());
  return Call(&Stub::AddCamera, request.DebugString());
}

grpc::Status Client::Update(const std::string& name, const Strings& settings,
                            const std::vector<std::string>& clear) {
  v1::UpdateCameraRequest request;
  request.set_name(name);
  request.mutable_settings()->insert(settings.begin(), settings.end());
  request.mutable_clear()->Add(clear.begin(), clear.end());
  return Call(&Stub::UpdateCamera, request.DebugString());
}

v1::Camera Client::Camera(const std::string& name) {
  v1::GetCameraResponse response;
  Call(&Stub::GetCamera, "name: '" + name + "'", &response);
  return response.camera();
}

bool Client::Reaches(const std::string& name, v1::CameraState state) {
  return WaitFor([&] { return Camera(name).state() == state; });
}

ResultReader Client::Subscribe(const std::string& text) {
  v1::SubscribeRequest request;
  ParseText(text, request);
  ResultReader stream = {NewContext(), nullptr};
  stream.reader = stub_->Subscribe(stream.context.get(), request);
  return stream;
}

FreshReader Client::SubscribeFresh(const std::string& text) {
  v1::SubscribeFreshRequest request;
  ParseText(text, request);
  FreshReader stream = {NewContext(), nullptr};
  stream.reader = stub_->SubscribeFresh(stream.context.get());
  stream.reader->Write(request);
  return stream;
}

EventReader Client::WatchEvents(const std::string& text) {
  v1::WatchEventsRequest request;
  ParseText(text, request);
  EventReader stream = {NewContext(), nullptr};
  stream.reader = stub_->WatchEvents(stream.context.get(), request);
  return stream;
}

HttpReply Client::Get(const std::string& path, const Strings& more_headers) const {
  httplib::Client client(http_);
  client.set_read_timeout(patience);
  if (!certificate_.empty()) client.set_ca_cert_path(certificate_);
  httplib::Headers all(headers.begin(), headers.end());
  all.insert(more_headers.begin(), more_headers.end());
  const httplib::Result reply = client.Get(path, all);
  return reply ? HttpReply{reply->status, reply->body} : HttpReply{};
}

std::optional<double> Client::Metric(const std::string& series) const {
  const std::string text = Get("/metrics").body;
  const size_t line = text.find("\n" + series + " ");
  if (line == std::string::npos) return std::nullopt;
  return std::strtod(&text[line + series.size() + 2], nullptr);
}

grpc::Status CallRaw(const Client& client, const std::string& method, const std::string& piece,
                     std::string& answer, int repeats) {
  const std::vector<grpc::Slice> pieces(repeats, grpc::Slice(piece));
  const grpc::ByteBuffer request(pieces.data(), pieces.size());
  grpc::ByteBuffer response;
  const auto context = client.NewContext();
  std::promise<grpc::Status> done;
  grpc::GenericStub(client.channel())
      .UnaryCall(context.get(), method, {}, &request, &response,
                 [&](const grpc::Status& outcome) { done.set_value(outcome); });
  grpc::Status status = done.get_future().get();
  grpc::Slice whole;
  if (response.DumpToSingleSlice(&whole).ok()) answer.assign(whole.begin(), whole.end());
  return status;
}

std::string SendRawHttp(const std::string& url, const std::string& start,
                        const std::string& filler) {
  const Descriptor peer(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address = {};
  address.sin_family = AF_INET;
  address.sin_port = htons(std::stoi(url.substr(url.rfind(':') + 1)));
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (connect(peer.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw std::runtime_error("cannot connect to " + url);
  }
  send(peer.get(), start.data(), start.size(), MSG_NOSIGNAL);
  while (!filler.empty() && send(peer.get(), filler.data(), filler.size(), MSG_NOSIGNAL) > 0) {
  }
  std::string answer;
  for (char byte = 0; recv(peer.get(), &byte, 1, 0) == 1;) answer += byte;
  return answer;
}

}  // namespace rankmask
