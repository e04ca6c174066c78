#include "services/rpc/admission.h"

#include <google/protobuf/unknown_field_set.h>
#include <grpcpp/support/byte_buffer.h>

#include <string_view>

namespace rankmask {
namespace {

using grpc::experimental::InterceptionHookPoints;
using grpc::experimental::Interceptor;
using grpc::experimental::ServerRpcInfo;

// A ServerReflectionResponse with only its error_response, whose classes gRPC does not install.
grpc::ByteBuffer ReflectionError(const absl::Status& status) {
  constexpr int kErrorResponseField = 7;
  constexpr int kErrorCodeField = 1;
  constexpr int kErrorMessageField = 2;
  google::protobuf::UnknownFieldSet error;
  error.AddVarint(kErrorCodeField, static_cast<uint64_t>(status.code()));
  error.AddLengthDelimited(kErrorMessageField, std::string(status.message()));
  google::protobuf::UnknownFieldSet response;
  error.SerializeToString(response.AddLengthDelimited(kErrorResponseField));
  std::string bytes;
  response.SerializeToString(&bytes);
  const grpc::Slice slice(bytes);
  return {&slice, 1};
}

// An interceptor cannot end a call with a status, so this one replaces each answer.
class ReflectionGuard : public Interceptor {
 public:
  ReflectionGuard(Gatekeeper& gatekeeper, ServerRpcInfo& call)
      : gatekeeper_(gatekeeper), call_(call) {}

  void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::PRE_SEND_MESSAGE)) {
      const absl::Status status = Admit(gatekeeper_, *call_.server_context(), Right::kRead);
      if (!status.ok()) ReflectionError(status).Swap(batch->GetSerializedSendMessage());
    }
    batch->Proceed();
  }

 private:
  Gatekeeper& gatekeeper_;
  ServerRpcInfo& call_;
};

class ReflectionGuardFactory : public grpc::experimental::ServerInterceptorFactoryInterface {
 public:
  explicit ReflectionGuardFactory(Gatekeeper& gatekeeper) : gatekeeper_(gatekeeper) {}

  Interceptor* CreateServerInterceptor(ServerRpcInfo* call) override {
    const bool reflection = call->method() != nullptr &&
                            std::string_view(call->method()).starts_with("/grpc.reflection.");
    return reflection ? new ReflectionGuard(gatekeeper_, *call) : nullptr;
  }

 private:
  Gatekeeper& gatekeeper_;
};

}  // namespace

absl::Status Admit(Gatekeeper& gatekeeper, const grpc::ServerContextBase& context, Right needed) {
  const auto header = [&](const char* name) {
    const auto found = context.client_metadata().find(name);
    if (found == context.client_metadata().end()) return std::string();
    return std::string(found->second.data(), found->second.size());
  };
  // Over TLS a browser speaks HTTP/2 too. No page belongs to this port, so any origin is foreign.
  PageHeaders page;
  page.origin = header("origin");
  if (absl::Status status = gatekeeper.CheckPage(page); !status.ok()) return status;
  return gatekeeper.CheckToken(header("authorization"), needed);
}

std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> MakeReflectionGuard(
    Gatekeeper& gatekeeper) {
  return std::make_unique<ReflectionGuardFactory>(gatekeeper);
}

}  // namespace rankmask
