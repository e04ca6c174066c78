#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_interceptor.h>

#include <memory>

#include "services/access/gatekeeper.h"

namespace rankmask {

absl::Status Admit(Gatekeeper& gatekeeper, const grpc::ServerContextBase& context, Right needed);

// Puts gRPC's own reflection service behind the read token.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> MakeReflectionGuard(
    Gatekeeper& gatekeeper);

}  // namespace rankmask
