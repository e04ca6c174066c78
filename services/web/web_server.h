#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "services/access/gatekeeper.h"
#include "services/access/tls.h"

namespace httplib {
struct Request;
struct Response;
}  // namespace httplib

namespace rankmask {

struct Route {
  enum Method : uint8_t { kGet, kPost };

  Method method;
  std::string pattern;  // A regular expression for the whole path.
  Right needed;
  // An error becomes the matching HTTP status, with its message as plain text.
  std::function<absl::Status(const httplib::Request&, httplib::Response&)> answer;
  // Health checks answer whatever the Host and Origin. They tell nothing and change nothing.
  bool any_origin = false;
};

// Serves routes behind the gatekeeper, one request to a connection.
class WebServer {
 public:
  // The gatekeeper outlives the server.
  static absl::StatusOr<std::unique_ptr<WebServer>> Start(const HostPort& address,
                                                          const TlsIdentity& tls,
                                                          Gatekeeper& gatekeeper,
                                                          const std::vector<Route>& routes);
  // Cuts the open connections and waits for their routes.
  virtual ~WebServer() = default;

  virtual int port() const = 0;
};

}  // namespace rankmask
