#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/setting.h"

namespace rankmask {

struct HostPort {
  std::string host;  // An IPv6 address has no brackets here.
  int port = 0;

  bool operator==(const HostPort& other) const = default;
};

// "HOST:PORT", or "[IPV6]:PORT".
std::optional<HostPort> ParseHostPort(std::string_view text);
std::string ToString(const HostPort& address);

inline constexpr std::string_view kDefaultGrpcAddress = "127.0.0.1:50051";
inline constexpr std::string_view kNoStateFolder = "none";

// The options that only a restart can change.
struct StartOptions {
  HostPort grpc = ParseHostPort(kDefaultGrpcAddress).value_or(HostPort{});
  HostPort http = {"127.0.0.1", 8080};
  std::string state_dir;
  std::string tls_certificate;
  std::string tls_key;
  int threads = 0;
  bool make_token = false;
  int replica = 0;

  bool operator==(const StartOptions& other) const = default;
};

// ServerSettings gives each field's range and meaning.
struct ServerOptions {
  StartOptions start;  // Its keys have no prefix.

  std::string read_token;
  std::string admin_token;
  bool allow_unauthenticated = false;
  std::vector<std::string> allowed_hosts;
  std::vector<std::string> allowed_folders;
  int max_cameras = 1024;
  int max_subscribers = 1024;
  double save_seconds = 300;
  std::vector<std::string> replicas;
  std::string config_map;

  bool has_token() const { return !read_token.empty() || !admin_token.empty(); }
};

const std::vector<Setting<ServerOptions>>& ServerSettings();

}  // namespace rankmask
