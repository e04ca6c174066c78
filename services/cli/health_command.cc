#include "services/cli/health_command.h"

#include <csignal>
#include <optional>

#include "services/cli/terminal.h"
#include "services/web/health_probe.h"
#include "solvers/status_macros.h"

namespace rankmask {

absl::Status HealthCommand(const HealthArgs& args) {
  const std::optional<HostPort> http =
      args.http.empty() ? StartOptions().http : ParseHostPort(args.http);
  if (!http) return BadValueError("--http", args.http, "HOST:PORT");
  std::signal(SIGPIPE, SIG_IGN);  // A server may hang up in the middle of the request.
  RETURN_IF_ERROR(ProbeHealth(*http));
  return Print("ok\n");
}

}  // namespace rankmask
