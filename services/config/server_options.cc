#include "services/config/server_options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include "solvers/text.h"

namespace rankmask {
namespace {

using Texts = std::vector<std::string>;

std::string Unchanged(const std::string& text) { return text; }

ValueRule<HostPort> AddressRule() { return {"HOST:PORT", ParseHostPort, ToString}; }

ValueRule<std::string> PathRule(std::string allowed) {
  return {std::move(allowed), Trimmed, Unchanged};
}

ValueRule<std::string> TokenRule() {
  return {"16 to 512 letters, digits or symbols, as from `openssl rand -hex 16`",
          [](std::string_view text) -> std::optional<std::string> {
            std::string token = Trimmed(text);
            if (token.size() < 16 || token.size() > 512 ||
                !std::all_of(token.begin(), token.end(), absl::ascii_isgraph)) {
              return std::nullopt;
            }
            return token;
          },
          Unchanged};
}

ValueRule<Texts> ListRule(std::string allowed) {
  return {std::move(allowed),
          [](std::string_view text) {
            Texts items = absl::StrSplit(std::string(text), ';', absl::SkipWhitespace());
            std::transform(items.begin(), items.end(), items.begin(), Trimmed);
            return items;
          },
          [](const Texts& items) { return absl::StrJoin(items, "; "); }};
}

ValueRule<Texts> AddressListRule() {
  ValueRule<Texts> rule = ListRule("a list of HOST:PORT");
  rule.parse = [parse = rule.parse](std::string_view text) {
    std::optional<Texts> items = parse(text);
    return items && std::all_of(items->begin(), items->end(), ParseHostPort) ? items : std::nullopt;
  };
  return rule;
}

// Kubernetes tells a pod its name, which ends in its ordinal.
ValueRule<int> OrdinalRule() {
  ValueRule<int> rule = IntegerRule(0, 9999);
  rule.allowed += ", or a name that ends in that, such as rankmask-2";
  rule.parse = [parse = rule.parse](std::string_view text) {
    const size_t dash = text.rfind('-');
    return parse(dash == 0 ? text : text.substr(dash + 1));
  };
  return rule;
}

std::vector<Setting<StartOptions>> StartSettings() {
  using O = StartOptions;
  return {
      Declare("grpc", &O::grpc, AddressRule(), "Where gRPC listens. Port 0 picks a free one."),
      Declare("http", &O::http, AddressRule(), "Where HTTP listens. Port 0 picks a free one."),
      Declare("state_dir", &O::state_dir, PathRule("a folder, or none"),
              "Where models and API changes are kept. Empty means $XDG_STATE_HOME/rankmask or "
              "~/.local/state/rankmask."),
      Declare("tls_certificate", &O::tls_certificate, PathRule("a PEM file"),
              "The certificate chain. It turns TLS on for both ports."),
      Declare("tls_key", &O::tls_key, PathRule("a PEM file"),
              "The certificate's private key, without a passphrase."),
      Declare("threads", &O::threads, IntegerRule(0, 256),
              "Solver threads; 0 means the CPUs available."),
      Declare(
          "make_token", &O::make_token, SwitchRule(),
          "Given no token, makes an admin token, logs it once and keeps it in the state folder."),
      Declare("replica", &O::replica, OrdinalRule(), "This server's place in replicas, from 0."),
  };
}

std::vector<Setting<ServerOptions>> AllSettings() {
  using O = ServerOptions;
  std::vector<Setting<O>> table;
  AppendNested(table, "", &O::start, StartSettings());
  table.insert(
      table.end(),
      {
          Declare("read_token", &O::read_token, TokenRule(),
                  "Opens results, pictures and metrics."),
          Declare("admin_token", &O::admin_token, TokenRule(), "Opens everything."),
          Declare("allow_unauthenticated", &O::allow_unauthenticated, SwitchRule(),
                  "Lets the server listen beyond loopback without a token."),
          Declare("allowed_hosts", &O::allowed_hosts, ListRule("a list of host names"),
                  "Names by which browsers may reach HTTP, besides localhost and IP addresses."),
          Declare("allowed_folders", &O::allowed_folders, ListRule("a list of folders"),
                  "Where the files and devices that the API names may lie."),
          Declare("max_cameras", &O::max_cameras, IntegerRule(1, 100000),
                  "The most cameras on one server."),
          Declare("max_subscribers", &O::max_subscribers, IntegerRule(1, 100000),
                  "The most result and event streams at once."),
          Declare("save_seconds", &O::save_seconds, NumberOrNeverRule(1, 86400),
                  "How often each model is saved while running. A clean stop always saves."),
          Declare("replicas", &O::replicas, AddressListRule(),
                  "The gRPC addresses of servers that share the cameras, as clients reach them."),
          Declare("config_map", &O::config_map, PathRule("a name"),
                  "The ConfigMap that a replica names when it refuses to edit a camera."),
      });
  return table;
}

}  // namespace

std::optional<HostPort> ParseHostPort(std::string_view text) {
  const std::string trimmed = Trimmed(text);
  const size_t colon = trimmed.rfind(':');
  if (colon == std::string::npos) return std::nullopt;
  std::string host = trimmed.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const std::optional<int> port = IntegerRule(0, 65535).parse(trimmed.substr(colon + 1));
  if (!port || host.empty() || host.find_first_of(bracketed ? "/ " : "/ :") != std::string::npos) {
    return std::nullopt;
  }
  return HostPort{std::move(host), *port};
}

std::string ToString(const HostPort& address) {
  return address.host.find(':') == std::string::npos
             ? fmt::format("{}:{}", address.host, address.port)
             : fmt::format("[{}]:{}", address.host, address.port);
}

const std::vector<Setting<ServerOptions>>& ServerSettings() {
  static const std::vector<Setting<ServerOptions>> kSettings = AllSettings();
  return kSettings;
}

}  // namespace rankmask
