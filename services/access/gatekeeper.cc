#include "services/access/gatekeeper.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <arpa/inet.h>
#include <openssl/crypto.h>

#include <algorithm>

namespace rankmask {
namespace {

constexpr absl::string_view kBearer = "Bearer ";

// The time taken tells nothing of the token but its length.
bool Matches(absl::string_view given, const std::string& token) {
  return !token.empty() && given.size() == token.size() &&
         CRYPTO_memcmp(given.data(), token.data(), token.size()) == 0;
}

std::string HostOf(const std::string& authority) {
  std::optional<HostPort> address = ParseHostPort(authority);
  if (!address) address = ParseHostPort(authority + ":0");
  return address ? absl::AsciiStrToLower(address->host) : "";
}

// Nobody else's DNS can point these at this machine.
bool CannotBeRebound(const std::string& host) {
  in6_addr unused;
  return host == "localhost" || inet_pton(AF_INET, host.c_str(), &unused) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &unused) == 1;
}

}  // namespace

void Gatekeeper::Configure(const ServerOptions& options) {
  const std::lock_guard lock(mutex_);
  options_ = options;
}

absl::Status Gatekeeper::CheckToken(const std::string& authorization, Right needed) {
  const std::lock_guard lock(mutex_);
  if (needed == Right::kNone || !options_.has_token()) return absl::OkStatus();
  if (!absl::StartsWithIgnoreCase(authorization, kBearer)) {
    return Refuse(absl::UnauthenticatedError(
        "this server needs a token: send `authorization: Bearer TOKEN`"));
  }
  const absl::string_view given =
      absl::StripAsciiWhitespace(absl::string_view(authorization).substr(kBearer.size()));
  if (Matches(given, options_.admin_token)) return absl::OkStatus();
  if (!Matches(given, options_.read_token)) {
    return Refuse(absl::UnauthenticatedError("the token is wrong"));
  }
  if (needed == Right::kRead) return absl::OkStatus();
  return Refuse(absl::PermissionDeniedError("this needs the admin token"));
}

absl::Status Gatekeeper::CheckPage(const PageHeaders& headers) {
  const std::lock_guard lock(mutex_);
  // A rebound page has no token, so where there are tokens any name may lead here.
  const std::string host = HostOf(headers.host);
  if (!options_.has_token() && !headers.host.empty() && !CannotBeRebound(host) && !IsListed(host)) {
    return Refuse(absl::PermissionDeniedError(
        "this host name is not allowed; use an IP address, or add it to server.allowed_hosts"));
  }

  bool foreign = false;
  if (!headers.origin.empty()) {
    const size_t slashes = headers.origin.find("://");
    const std::string from = slashes == std::string::npos ? "" : headers.origin.substr(slashes + 3);
    // A proxy may have rewritten Host.
    foreign =
        from.empty() || !(absl::EqualsIgnoreCase(from, headers.host) || IsListed(HostOf(from)));
  } else if (headers.fetch_site == "cross-site" || headers.fetch_site == "same-site") {
    foreign = headers.fetch_dest != "document";  // Following a link is fine; embedding is not.
  }
  if (!foreign) return absl::OkStatus();
  return Refuse(absl::PermissionDeniedError("requests from pages of another origin are refused"));
}

absl::Status Gatekeeper::Refuse(absl::Status status) {
  ++refusals_;
  return status;
}

bool Gatekeeper::IsListed(const std::string& host) const {
  return !CannotBeRebound(host) &&
         std::any_of(
             options_.allowed_hosts.begin(), options_.allowed_hosts.end(),
             [&](const std::string& name) { return !host.empty() && HostOf(name) == host; });
}

}  // namespace rankmask
