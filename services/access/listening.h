#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "services/config/server_options.h"

namespace rankmask {

// Refuses a port beyond loopback that no token guards. The message starts with the key.
absl::Status CheckExposure(const ServerOptions& options);

// Tries the address and lets it go, to name the cause where gRPC and httplib only say "failed".
// `flag` is "grpc" or "http".
absl::Status CheckCanListen(const HostPort& address, std::string_view flag);

// Lets a restarted server take its port back at once, and no second server share it.
void SetListeningOptions(int socket);

}  // namespace rankmask
