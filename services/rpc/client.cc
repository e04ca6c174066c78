#include "services/rpc/client.h"

#include <fmt/format.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>

#include "rankmask/v1/camera_service.grpc.pb.h"

namespace rankmask {
namespace {

constexpr int kPingAfterMs = 10'000;
// Replicas can point at each other until all have read a new config.
constexpr int kMostHops = 3;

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

void Authorize(const ClientOptions& options, grpc::ClientContext& context) {
  if (!options.token.empty()) context.AddMetadata("authorization", "Bearer " + options.token);
}

// Empty if the server does not know.
std::string AddressOf(const std::string& camera, const ClientOptions& options) {
  grpc::ClientContext context;
  Authorize(options, context);
  v1::ListReplicasResponse response;
  if (!v1::CameraService::NewStub(Connect(options))->ListReplicas(&context, {}, &response).ok())
    return "";
  for (const v1::Replica& replica : response.replicas()) {
    if (std::count(replica.cameras().begin(), replica.cameras().end(), camera) != 0)
      return replica.address();
  }
  return "";
}

absl::Status FollowOneServer(const ClientOptions& options, const v1::SubscribeRequest& subscription,
                             const std::function<bool(const v1::SubscribeFreshResponse&)>& take) {
  const auto stub = v1::CameraService::NewStub(Connect(options));
  grpc::ClientContext context;
  Authorize(options, context);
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

}  // namespace

absl::Status FollowResults(const ClientOptions& options, const v1::SubscribeRequest& subscription,
                           const std::function<bool(const v1::SubscribeFreshResponse&)>& take) {
  ClientOptions next = options;
  for (int hops = 0;; ++hops) {
    absl::Status status = FollowOneServer(next, subscription, take);
    if (!absl::IsFailedPrecondition(status) || subscription.cameras().empty() || hops == kMostHops)
      return status;
    next.server = AddressOf(subscription.cameras(0), next);
    if (next.server.empty()) return status;
  }
}

}  // namespace rankmask
