#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>
#include <vector>

#include "pipeline/camera_options.h"
#include "services/config/server_options.h"

namespace rankmask {

// Where settings come from. Flags lie over the file, and the file over the environment.
struct ConfigSources {
  std::string file;                      // May be empty.
  std::vector<std::string> cameras;      // NAME=SOURCE
  std::vector<std::string> assignments;  // KEY=VALUE for camera defaults, or server.KEY=VALUE.
};

struct Config {
  ServerOptions server;
  CameraOptions defaults;
  std::map<std::string, CameraOptions> cameras;  // With the defaults filled in.
};

// Reads and checks everything, background pictures and the TLS files included. Paths in the file
// are relative to its folder. An error names the line and the key, and holds no secret.
absl::StatusOr<Config> LoadConfig(const ConfigSources& sources);

// As ApplySetting, with secrets kept out of the error.
absl::Status ApplyCameraSetting(std::string_view key, std::string_view text,
                                CameraOptions& options);

// Validate, and also that there is a source and that the background picture can be read.
absl::Status CheckCamera(const CameraOptions& options);

}  // namespace rankmask
