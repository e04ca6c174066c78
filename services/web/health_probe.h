#pragma once

#include <absl/status/status.h>

#include "services/config/server_options.h"

namespace rankmask {

// Asks a server's /healthz, with or without TLS. Takes a few seconds at most.
absl::Status ProbeHealth(const HostPort& http);

}  // namespace rankmask
