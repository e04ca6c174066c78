#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace rankmask {

inline constexpr size_t kMaxConfigBytes = 2 << 20;

// One setting as the user gave it, not yet checked.
struct GivenValue {
  std::string text;
  int line = 0;         // In the config file; 0 for a flag or a variable.
  bool secret = false;  // No message may show it.
};

struct ConfigSection {
  int line = 0;
  std::map<std::string, GivenValue> values;  // By key, with dots for nesting.
};

struct ConfigFile {
  ConfigSection server;
  ConfigSection defaults;
  std::map<std::string, ConfigSection> cameras;
};

// Turns YAML into text values, with {env: NAME} and {file: PATH} looked up. It refuses bad syntax,
// unknown and repeated keys and bad camera names, with messages that start "PATH:LINE: ".
absl::StatusOr<ConfigFile> ReadConfigFile(const std::filesystem::path& path);

// A token or a password from a file, without the byte order mark and line end that editors add.
absl::StatusOr<std::string> ReadSecretFile(const std::filesystem::path& path);

// Passwords and tokens.
bool IsSecretKey(std::string_view key);

// A name or key as a message may show it. A slip can put a URL or a password there, so it is cut
// at the first character that no name holds.
std::string ShownName(std::string_view name);

absl::Status CheckCameraName(std::string_view name);

}  // namespace rankmask
