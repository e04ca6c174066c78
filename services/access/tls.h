#pragma once

#include <absl/status/statusor.h>
#include <openssl/types.h>

#include <memory>
#include <string>

#include "services/config/server_options.h"

namespace rankmask {

inline constexpr size_t kMaxPemBytes = 1 << 20;

// The server's certificate and key: as text for gRPC, and as a context for HTTP.
struct TlsIdentity {
  std::string certificate_pem;
  std::string key_pem;
  std::shared_ptr<SSL_CTX> context;

  bool enabled() const { return context != nullptr; }
};

// Not enabled if the options name no files. An error starts with the key.
absl::StatusOr<TlsIdentity> LoadTlsIdentity(const StartOptions& options);

}  // namespace rankmask
