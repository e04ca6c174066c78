#pragma once

#include <absl/status/status.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>

#include "services/config/server_options.h"

namespace rankmask {

enum class Right : uint8_t { kNone, kRead, kAdmin };

// The headers that tell which page made a browser send a request. Absent ones are empty.
struct PageHeaders {
  std::string host;
  std::string origin;
  std::string fetch_site;  // Sec-Fetch-Site
  std::string fetch_dest;  // Sec-Fetch-Dest
};

// Decides who gets in, for both ports. Safe to share between threads.
class Gatekeeper {
 public:
  void Configure(const ServerOptions& options);

  // `authorization` is the header's value. Unauthenticated or PermissionDenied.
  absl::Status CheckToken(const std::string& authorization, Right needed);
  // PermissionDenied for a request from another site's page, DNS rebinding included.
  absl::Status CheckPage(const PageHeaders& headers);

  uint64_t refusals() const { return refusals_; }

 private:
  absl::Status Refuse(absl::Status status);
  bool IsListed(const std::string& host) const;

  std::mutex mutex_;
  ServerOptions options_;
  std::atomic<uint64_t> refusals_ = 0;
};

}  // namespace rankmask
