#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <string>

#include "services/config/server_options.h"

namespace rankmask {

// The admin token that a server makes for itself under server.make_token.
class OwnToken {
 public:
  // Does nothing unless the options ask for a token and have none. The token is kept in `folder`,
  // if that is not empty, and is logged only when it is new.
  absl::Status Supply(const std::filesystem::path& folder, ServerOptions& options);

 private:
  std::string token_;
};

}  // namespace rankmask
