#pragma once

#include <absl/status/status.h>

#include <string>

namespace rankmask {

struct HealthArgs {
  std::string http;  // Empty for the server's default address.
};

// Prints "ok" if the server is ready.
absl::Status HealthCommand(const HealthArgs& args);

}  // namespace rankmask
