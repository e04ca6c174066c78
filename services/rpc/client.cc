#include "services/rpc/client.h"

#include <fmt/format.h>
#include <grpcpp/grpcpp.h>

#include "rankmask/v1/camera_service.grpc.pb.h"

namespace rankmask {
namespace {

constexpr int kPingAfterMs = 10'000;

std::shared_ptr<grpc::Channel> Connect(const ClientOptions& options) {
  grpc::ChannelArguments arguments;
  // Without pings, a server that has vanished looks like a quiet one.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kPingAfterMs);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  grpc::SslCredentialsOptions tls;
  tls.pem_root_certs = options.authority_pem;
  return grpc::CreateCustomChannel(
      options.server, options.tls ? grpc::SslCredentials(tls) : grpc::InsecureChannelCredentials(),
      arguments);
}

}  // namespace

absl::Status FollowResults(const ClientOptions& options, const v1::SubscribeRequest& subscription,
                           const std::function<bool(const v1::SubscribeFreshResponse&)>& take) {
  const auto stub = v1::CameraService::NewStub(Connect(options));
  grpc::ClientContext context;
  if (!options.token.empty()) context.AddMetadata("authorization", "Bearer " + options.token);
  const auto stream = stub->SubscribeFresh(&context);

  v1::SubscribeFreshRequest request;
  *request.mutable_subscription() = subscription;
  request.set_credits(1);
  v1::SubscribeFreshResponse response;
  bool wanted = true;
  while (wanted) {
    stream->Write(request);  // If it fails, so does the read, and Finish tells why.
    if (!stream->Read(&response)) break;
    request.clear_subscription();
    wanted = take(response);
  }
  if (!wanted) context.TryCancel();
  const grpc::Status status = stream->Finish();
  if (!wanted) return absl::OkStatus();
  return {status.ok() ? absl::StatusCode::kUnavailable
                      : static_cast<absl::StatusCode>(status.error_code()),
          fmt::format("{}: {}", options.server,
                      status.ok() ? "the stream ended" : status.error_message())};
}

}  // namespace rankmask
