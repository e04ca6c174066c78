#include "services/rpc/rpc_server.h"

#include <absl/synchronization/mutex.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <spdlog/spdlog.h>

#include "rankmask/v1/camera_service.grpc.pb.h"
#include "services/rpc/admission.h"
#include "services/rpc/calls.h"
#include "services/rpc/streams.h"

namespace rankmask {
namespace {

using Context = grpc::CallbackServerContext;

constexpr int kPingAfterMs = 30'000;
constexpr int kShortestClientPingMs = 4'000;
constexpr int kMaxCallsOnConnection = 4096;
constexpr int kMaxReflectionThreads = 32;
constexpr size_t kReceiveQuotaBytes = 192 << 20;
constexpr auto kShutdownGrace = std::chrono::milliseconds(500);

// gRPC has few callback threads, so every call does its work on a thread of ours.
class CameraService : public v1::CameraService::CallbackService {
 public:
  CameraService(Fleet& fleet, Gatekeeper& gatekeeper) : fleet_(fleet), gatekeeper_(gatekeeper) {}

#define RANKMASK_UNARY(Call, right, work)                                                    \
  grpc::ServerUnaryReactor* Call(Context* context, const v1::Call##Request* request,         \
                                 v1::Call##Response* response) override {                    \
    return Unary(*context, right, work,                                                      \
                 [this, request, response] { return Answer(fleet_, *request, *response); }); \
  }
  RANKMASK_UNARY(ListCameras, Right::kRead, query_work_)
  RANKMASK_UNARY(GetCamera, Right::kRead, query_work_)
  RANKMASK_UNARY(ListSettings, Right::kRead, query_work_)
  RANKMASK_UNARY(ListReplicas, Right::kRead, query_work_)
  RANKMASK_UNARY(GetLatestResult, Right::kRead, query_work_)
  RANKMASK_UNARY(GetFrame, Right::kRead, picture_work_)
  RANKMASK_UNARY(GetBackground, Right::kRead, picture_work_)
  RANKMASK_UNARY(AddCamera, Right::kAdmin, change_work_)
  RANKMASK_UNARY(UpdateCamera, Right::kAdmin, change_work_)
  RANKMASK_UNARY(RemoveCamera, Right::kAdmin, change_work_)
  RANKMASK_UNARY(ResetModel, Right::kAdmin, change_work_)
  RANKMASK_UNARY(FreezeModel, Right::kAdmin, change_work_)
#undef RANKMASK_UNARY

  grpc::ServerWriteReactor<v1::SubscribeResponse>* Subscribe(
      Context* context, const v1::SubscribeRequest* request) override {
    return OpenResultStream(streams_, Admit(gatekeeper_, *context, Right::kRead), *request);
  }

  grpc::ServerBidiReactor<v1::SubscribeFreshRequest, v1::SubscribeFreshResponse>* SubscribeFresh(
      Context* context) override {
    return OpenFreshStream(streams_,
                           [this, context] { return Admit(gatekeeper_, *context, Right::kRead); });
  }

  grpc::ServerWriteReactor<v1::WatchEventsResponse>* WatchEvents(
      Context* context, const v1::WatchEventsRequest* request) override {
    return OpenEventStream(streams_, Admit(gatekeeper_, *context, Right::kRead), *request);
  }

 private:
  grpc::ServerUnaryReactor* Unary(Context& context, Right needed, Workers& work,
                                  std::function<absl::Status()> answer) {
    grpc::ServerUnaryReactor* reactor = context.DefaultReactor();
    if (const absl::Status status = Admit(gatekeeper_, context, needed); !status.ok()) {
      reactor->Finish(ToGrpc(status));
      return reactor;
    }
    work.Post([&context, reactor, answer = std::move(answer)] {
      reactor->Finish(ToGrpc(context.IsCancelled() ? absl::CancelledError() : answer()));
    });
    return reactor;
  }

  Fleet& fleet_;
  Gatekeeper& gatekeeper_;
  Workers quick_work_{std::max(2, AvailableCores() / 4)};
  Workers picture_work_{std::max(2, AvailableCores() / 2)};
  Workers query_work_{2};
  Workers change_work_{1};
  const StreamContext streams_ = {fleet_.hub(), quick_work_, picture_work_};
};

std::shared_ptr<grpc::ServerCredentials> Credentials(const TlsIdentity& tls) {
  if (!tls.enabled()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({tls.key_pem, tls.certificate_pem});
  return grpc::SslServerCredentials(options);
}

void SetLimits(grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  // gRPC takes a whole message in before it checks the size, and before any token is seen. Past
  // the quota it cancels calls to free memory.
  builder.SetResourceQuota(
      grpc::ResourceQuota().Resize(kReceiveQuotaBytes).SetMaxThreads(kMaxReflectionThreads));
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMaxCallsOnConnection);
  // By default a second server would share the port, and half of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Pings find subscribers that vanished without closing, and let quiet ones check on us.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kPingAfterMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kShortestClientPingMs);
  // Requests are small, so probing for a wider window would only cost a ping for each credit.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  // A compressed request could grow far past the limit before it is measured.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
}

class RunningServer : public RpcServer {
 public:
  RunningServer(const HostPort& address, const TlsIdentity& tls, Fleet& fleet,
                Gatekeeper& gatekeeper)
      : hub_(fleet.hub()), service_(fleet, gatekeeper) {
    // Debian's Abseil looks for deadlocks by default, at a cost to each of gRPC's many locks.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(ToString(address), Credentials(tls), &port_);
    builder.RegisterService(&service_);
    SetLimits(builder);
    std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> guards;
    guards.push_back(MakeReflectionGuard(gatekeeper));
    builder.experimental().SetInterceptorCreators(std::move(guards));
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) return;
    server_->GetHealthCheckService()->SetServingStatus(v1::CameraService::service_full_name(),
                                                       true);
  }

  ~RunningServer() override {
    if (server_ == nullptr) return;
    server_->GetHealthCheckService()->Shutdown();
    hub_.EndAll(absl::UnavailableError("the server is stopping"));
    server_->Shutdown(WallClock::now() + kShutdownGrace);
  }

  int port() const override { return server_ != nullptr ? port_ : 0; }

 private:
  Hub& hub_;
  CameraService service_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const HostPort& address,
                                                            const TlsIdentity& tls, Fleet& fleet,
                                                            Gatekeeper& gatekeeper) {
  std::unique_ptr<RpcServer> server =
      std::make_unique<RunningServer>(address, tls, fleet, gatekeeper);
  if (server->port() == 0) {
    return absl::UnavailableError("gRPC cannot listen on " + ToString(address));
  }
  return server;
}

void SendGrpcLogsToDebugLevel() {
  gpr_set_log_function([](gpr_log_func_args* entry) { spdlog::debug("gRPC: {}", entry->message); });
}

}  // namespace rankmask
