#pragma once

#include <absl/status/status.h>

#include <string>
#include <vector>

namespace rankmask {

struct ServeArgs {
  std::string config;
  std::vector<std::string> cameras;
  std::vector<std::string> assignments;
  std::string grpc;
  std::string http;
  std::string state_dir;
  int threads = 0;
};

// Prints its addresses as a JSON line, and serves until SIGTERM or SIGINT. SIGHUP reloads.
absl::Status ServeCommand(const ServeArgs& args);

struct CheckArgs {
  std::string config;
};

absl::Status CheckCommand(const CheckArgs& args);

}  // namespace rankmask
