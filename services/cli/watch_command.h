#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string>

namespace rankmask {

struct WatchArgs {
  std::string camera;
  std::string server;  // Empty for the server's default address.
  int64_t count = 0;   // Zero for no end.
  std::string masks;
  bool overwrite = false;
  bool rle = false;
  std::string token_file;
  bool tls = false;
  std::string tls_ca;
};

// Prints a JSON line for each result of a running server's camera.
absl::Status WatchCommand(const WatchArgs& args);

}  // namespace rankmask
