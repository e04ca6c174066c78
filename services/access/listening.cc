#include "services/access/listening.h"

#include <absl/status/statusor.h>
#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>

#include <cerrno>
#include <memory>

#include "services/state/files.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

using AddressList = std::shared_ptr<addrinfo>;

absl::StatusOr<AddressList> Resolve(const HostPort& address, std::string_view key) {
  addrinfo hints = {};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  const int error =
      getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &first);
  if (error != 0) {
    return absl::InvalidArgumentError(
        fmt::format("{} is {}: {}", key, ToString(address), gai_strerror(error)));
  }
  return AddressList(first, freeaddrinfo);
}

bool IsLoopback(const addrinfo& address) {
  if (address.ai_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<sockaddr_in6*>(address.ai_addr)->sin6_addr);
  }
  const in_addr_t number = ntohl(reinterpret_cast<sockaddr_in*>(address.ai_addr)->sin_addr.s_addr);
  return number >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

absl::Status CheckLoopback(const HostPort& address, std::string_view key) {
  ASSIGN_OR_RETURN(const AddressList list, Resolve(address, key));
  for (const addrinfo* entry = list.get(); entry != nullptr; entry = entry->ai_next) {
    if (IsLoopback(*entry)) continue;
    return absl::FailedPreconditionError(
        fmt::format("{} is {}, which other machines can reach, and there is no token; set "
                    "server.admin_token or RANKMASK_ADMIN_TOKEN, or opt out with "
                    "server.allow_unauthenticated",
                    key, ToString(address)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckExposure(const ServerOptions& options) {
  if (options.has_token() || options.start.make_token || options.allow_unauthenticated)
    return absl::OkStatus();
  RETURN_IF_ERROR(CheckLoopback(options.start.grpc, "grpc"));
  return CheckLoopback(options.start.http, "http");
}

absl::Status CheckCanListen(const HostPort& address, std::string_view flag) {
  ASSIGN_OR_RETURN(const AddressList list, Resolve(address, flag));
  bool usable = false;
  int error = 0;
  for (const addrinfo* entry = list.get(); entry != nullptr; entry = entry->ai_next) {
    const Descriptor probe(socket(entry->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (probe.valid()) SetListeningOptions(probe.get());
    if (probe.valid() && bind(probe.get(), entry->ai_addr, entry->ai_addrlen) == 0) {
      usable = true;
      continue;
    }
    error = errno;
    if (error == EADDRINUSE) {
      return absl::UnavailableError(
          fmt::format("port {} on {} is already in use; choose another with --{} HOST:PORT",
                      address.port, address.host, flag));
    }
  }
  if (usable) return absl::OkStatus();
  return absl::ErrnoToStatus(error,
                             fmt::format("cannot listen on {} (--{})", ToString(address), flag));
}

void SetListeningOptions(int socket) {
  const int on = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

}  // namespace rankmask
