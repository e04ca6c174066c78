#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "services/access/gatekeeper.h"
#include "services/access/tls.h"
#include "services/fleet/fleet.h"

namespace rankmask {

inline constexpr int kMaxRequestBytes = 1 << 20;

// CameraService, health and reflection on one port.
class RpcServer {
 public:
  // The fleet and the gatekeeper outlive the server.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const HostPort& address,
                                                          const TlsIdentity& tls, Fleet& fleet,
                                                          Gatekeeper& gatekeeper);
  // Ends every stream.
  virtual ~RpcServer() = default;

  virtual int port() const = 0;
};

// gRPC would otherwise write to stderr for each failed handshake.
void SendGrpcLogsToDebugLevel();

}  // namespace rankmask
