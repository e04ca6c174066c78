#include "services/web/health_probe.h"

#include <httplib.h>

namespace rankmask {
namespace {

constexpr auto kPatience = std::chrono::seconds(3);
constexpr int kHttpOk = 200;

bool Answers(httplib::ClientImpl&& client) {
  client.set_connection_timeout(kPatience);
  client.set_read_timeout(kPatience);
  // The certificate is for the name that others use, and the request holds no secret.
  client.enable_server_certificate_verification(false);
  const httplib::Result response = client.Get("/healthz");
  return response && response->status == kHttpOk;
}

}  // namespace

absl::Status ProbeHealth(const HostPort& http) {
  // An image's health check is fixed before anyone chooses whether to use TLS.
  if (Answers(httplib::ClientImpl(http.host, http.port)) ||
      Answers(httplib::SSLClient(http.host, http.port))) {
    return absl::OkStatus();
  }
  return absl::UnavailableError("no healthy server answers at " + ToString(http));
}

}  // namespace rankmask
