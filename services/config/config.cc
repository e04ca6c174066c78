#include "services/config/config.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "pipeline/address.h"
#include "pipeline/engine.h"
#include "services/access/listening.h"
#include "services/access/tls.h"
#include "services/config/config_file.h"
#include "solvers/status_macros.h"
#include "solvers/text.h"

namespace rankmask {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kServerPrefix = "server.";
constexpr std::string_view kHidden = "(hidden)";

// Splits "KEY=VALUE", for a flag of that `form`.
absl::StatusOr<std::pair<std::string, std::string>> Split(const std::string& text,
                                                          std::string_view form) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) {
    return absl::InvalidArgumentError(fmt::format("{} has no =; use {}", ShownName(text), form));
  }
  return std::pair(Trimmed(text.substr(0, equals)), text.substr(equals + 1));
}

absl::Status AddFlags(const ConfigSources& sources, ConfigFile& given) {
  for (const std::string& assignment : sources.assignments) {
    ASSIGN_OR_RETURN(auto parts, Split(assignment, "--set KEY=VALUE"));
    std::string key = absl::AsciiStrToLower(parts.first);
    ConfigSection& section = key.starts_with(kServerPrefix) ? given.server : given.defaults;
    if (&section == &given.server) key.erase(0, kServerPrefix.size());
    section.values[key] = {parts.second, 0, IsSecretKey(key)};
  }
  std::set<std::string> names;
  for (const std::string& camera : sources.cameras) {
    ASSIGN_OR_RETURN(auto parts, Split(camera, "--camera NAME=SOURCE"));
    RETURN_IF_ERROR(CheckCameraName(parts.first));
    if (!names.insert(parts.first).second) {
      return absl::InvalidArgumentError(fmt::format("--camera {} is given twice", parts.first));
    }
    given.cameras[parts.first].values["source"] = {parts.second};
  }
  for (const Setting<ServerOptions>& setting : ServerSettings()) {
    const char* text = std::getenv(("RANKMASK_" + absl::AsciiStrToUpper(setting.key)).c_str());
    if (text != nullptr && *text != '\0') {
      given.server.values.emplace(setting.key, GivenValue{text, 0, IsSecretKey(setting.key)});
    }
  }
  return absl::OkStatus();
}

// As ApplySetting, with `shown` standing for the text in an error.
template <typename Options>
absl::Status ApplyShowing(const std::vector<Setting<Options>>& table, std::string_view key,
                          std::string_view text, std::string_view shown, Options& options) {
  for (const Setting<Options>& setting : table) {
    if (setting.key != key) continue;
    return setting.set(options, text) ? absl::OkStatus()
                                      : BadValueError(key, shown, setting.allowed);
  }
  return ApplySetting(table, ShownName(key), "", options);
}

// Turns given values into options, and errors about a key into errors about a line.
class Resolver {
 public:
  Resolver(fs::path file, const ConfigFile& given) : file_(std::move(file)), given_(given) {}

  absl::StatusOr<Config> Resolve() const {
    Config config;
    RETURN_IF_ERROR(Locate(ResolveServer(config.server), "server.", given_.server));
    const size_t servers = std::max<size_t>(1, config.server.replicas.size());
    if (given_.cameras.size() > servers * config.server.max_cameras) {
      return absl::ResourceExhaustedError(
          fmt::format("there are {} cameras, and server.max_cameras is {}", given_.cameras.size(),
                      config.server.max_cameras));
    }
    absl::Status status = ApplyCamera(given_.defaults, config.defaults);
    if (status.ok()) status = Validate(config.defaults);
    RETURN_IF_ERROR(Locate(status, file_.empty() ? "" : "defaults.", given_.defaults));

    for (const auto& [name, section] : given_.cameras) {
      CameraOptions& options = config.cameras[name] = config.defaults;
      status = ApplyCamera(section, options);
      if (status.ok()) status = CheckCamera(options);
      RETURN_IF_ERROR(Locate(status, "cameras." + name + ".", section));
    }
    return config;
  }

 private:
  absl::Status ResolveServer(ServerOptions& options) const {
    for (const auto& [key, value] : given_.server.values) {
      const bool path = key == "tls_certificate" || key == "tls_key" ||
                        (key == "state_dir" && value.text != kNoStateFolder);
      RETURN_IF_ERROR(ApplyShowing(ServerSettings(), key, path ? Anchor(value) : value.text,
                                   value.secret ? kHidden : value.text, options));
      if (key != "allowed_folders") continue;
      for (std::string& folder : options.allowed_folders) folder = Anchor({folder, value.line});
    }
    if (options.has_token() && options.read_token == options.admin_token) {
      return absl::InvalidArgumentError("read_token is the same as admin_token; use two tokens");
    }
    RETURN_IF_ERROR(CheckExposure(options));
    return LoadTlsIdentity(options.start).status();
  }

  absl::Status ApplyCamera(const ConfigSection& section, CameraOptions& options) const {
    for (const auto& [key, value] : section.values) {
      const absl::StatusOr<SourceAddress> address = ParseAddress(value.text);
      const bool path = NamesLocalFile(key) ||
                        (key == "source" && address.ok() && address->kind == SourceKind::kPath &&
                         value.text.find("://") == std::string::npos);
      RETURN_IF_ERROR(ApplyShowing(CameraSettings(), key, path ? Anchor(value) : value.text,
                                   value.secret ? kHidden : ShownValue(key, value.text), options));
    }
    return absl::OkStatus();
  }

  std::string Anchor(const GivenValue& path) const {
    const std::string text = Trimmed(path.text);
    const char* home = std::getenv("HOME");
    if (text.starts_with("~/") && home != nullptr) return home + text.substr(1);
    return path.line == 0 || text.empty() ? text : (file_.parent_path() / text).string();
  }

  // The message of `status` starts with a key.
  absl::Status Locate(const absl::Status& status, const std::string& path,
                      const ConfigSection& section) const {
    if (status.ok()) return status;
    const std::string message(status.message());
    const auto value = section.values.find(message.substr(0, message.find_first_of(" :")));
    const int line = value != section.values.end() ? value->second.line : section.line;
    const std::string place = line == 0 ? "" : fmt::format("{}:{}: ", file_.string(), line);
    return {status.code(), place + path + message};
  }

  const fs::path file_;
  const ConfigFile& given_;
};

}  // namespace

absl::StatusOr<Config> LoadConfig(const ConfigSources& sources) {
  ConfigFile given;
  if (!sources.file.empty()) {
    ASSIGN_OR_RETURN(given, ReadConfigFile(sources.file));
  }
  RETURN_IF_ERROR(AddFlags(sources, given));
  return Resolver(sources.file, given).Resolve();
}

absl::Status ApplyCameraSetting(std::string_view key, std::string_view text,
                                CameraOptions& options) {
  return ApplyShowing(CameraSettings(), key, text, ShownValue(key, text), options);
}

absl::Status CheckCamera(const CameraOptions& options) {
  if (options.source.empty()) return absl::InvalidArgumentError("source is missing");
  return Engine::Create(options).status();
}

}  // namespace rankmask
