#include "services/config/config_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "pipeline/camera_options.h"
#include "services/config/server_options.h"
#include "services/config/yaml_document.h"
#include "services/state/files.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

using Keys = std::vector<std::string>;

constexpr size_t kMaxSecretBytes = 64 << 10;
constexpr int kDeepestList = 3;  // Polygons, points, coordinates.

template <typename Options>
Keys KeysOf(const std::vector<Setting<Options>>& table) {
  Keys keys;
  keys.reserve(table.size());
  for (const Setting<Options>& setting : table) keys.push_back(setting.key);
  return keys;
}

bool IsPoint(const YAML::Node& node) {
  double number = 0;
  return node.IsSequence() && node.size() == 2 && node[0].IsScalar() &&
         absl::SimpleAtod(node[0].Scalar(), &number);
}

[[noreturn]] void RefuseKey(const YamlEntry& entry, const std::string& path, const std::string& key,
                            const Keys& known) {
  entry.Refuse(path + std::string(UnknownKeyError(ShownName(key), known).message()));
}

class Reader {
 public:
  Reader(const std::string& text, std::filesystem::path folder)
      : document_(text), folder_(std::move(folder)) {}

  ConfigFile Read() {
    ConfigFile file;
    Keys seen;
    for (const YamlEntry& entry : document_.Entries(document_.root(), "the file")) {
      const std::string key = absl::AsciiStrToLower(entry.key);
      if (std::count(seen.begin(), seen.end(), key) != 0) entry.Refuse(key + " is given twice");
      seen.push_back(key);
      if (key == "server") {
        ReadValues(entry, "server.", "", KeysOf(ServerSettings()), file.server);
      } else if (key == "defaults") {
        ReadValues(entry, "defaults.", "", camera_keys_, file.defaults);
      } else if (key == "cameras") {
        for (const YamlEntry& camera : document_.Entries(entry, key)) {
          file.cameras[camera.key] = ReadCamera(camera);
        }
      } else {
        entry.Refuse(ShownName(key) + " is not a section; use server, defaults or cameras");
      }
    }
    return file;
  }

 private:
  ConfigSection ReadCamera(const YamlEntry& camera) {
    if (const absl::Status status = CheckCameraName(camera.key); !status.ok()) {
      camera.Refuse(std::string(status.message()));
    }
    ConfigSection section = {camera.line(), {}};
    const std::string path = "cameras." + camera.key + ".";
    if (camera.value.IsScalar() || IsReference(camera.value)) {
      section.values["source"] = ReadValue(camera, path, "source");
    } else {
      ReadValues(camera, path, "", camera_keys_, section);
    }
    return section;
  }

  // `path` names the section, and `group` the keys' common start inside it.
  void ReadValues(const YamlEntry& parent, const std::string& path, const std::string& group,
                  const Keys& known, ConfigSection& section) {
    const std::string where(absl::StripSuffix(path + group, "."));
    for (const YamlEntry& entry : document_.Entries(parent, where)) {
      const std::string key = group + absl::AsciiStrToLower(entry.key);
      const auto is_inside = [&](const std::string& other) { return other.starts_with(key + "."); };
      if (std::find(known.begin(), known.end(), key) != known.end()) {
        const auto [first, added] = section.values.emplace(key, ReadValue(entry, path, key));
        if (!added) entry.RefuseRepeat(path + key, first->second.line);
      } else if (std::any_of(known.begin(), known.end(), is_inside)) {
        ReadValues(entry, path, key + ".", known, section);
      } else {
        RefuseKey(entry, path, key, known);
      }
    }
  }

  GivenValue ReadValue(const YamlEntry& entry, const std::string& path, const std::string& key) {
    const std::string name = path + key;
    if (key == "zones" && entry.value.IsMap()) {
      std::vector<std::string> zones;
      for (const YamlEntry& zone : document_.Entries(entry, name)) {
        zones.push_back(zone.key + ": " + Text(zone, zone.value, name, 1));
      }
      return {absl::StrJoin(zones, "; "), entry.line()};
    }
    if (IsReference(entry.value)) return {LookUp(entry, name), entry.line(), true};
    // An unquoted value that starts with # or & reads as nothing at all.
    if (IsSecretKey(key) && entry.value.IsNull()) {
      entry.Refuse(name + " has no value; put it in quotes");
    }
    return {Text(entry, entry.value, name, 0), entry.line(), IsSecretKey(key)};
  }

  // Lists become the text that settings take: "x,y x,y x,y; x,y x,y x,y", or "a; b".
  std::string Text(const YamlEntry& entry, const YAML::Node& node, const std::string& name,
                   int depth) {
    if (node.IsMap() || depth > kDeepestList) {
      entry.Refuse(name + " needs a value, a list, {env: NAME} or {file: PATH}");
    }
    if (!node.IsSequence()) return document_.Scalar(node);
    document_.Spend(node, 1);
    std::vector<std::string> items;
    for (const YAML::Node& item : node) items.push_back(Text(entry, item, name, depth + 1));
    if (IsPoint(node)) return absl::StrJoin(items, ",");
    return absl::StrJoin(items, !items.empty() && IsPoint(node[0]) ? " " : "; ");
  }

  static bool IsReference(const YAML::Node& node) {
    return node.IsMap() && node.size() == 1 && (node["env"] || node["file"]);
  }

  std::string LookUp(const YamlEntry& entry, const std::string& name) {
    const std::string place = document_.Scalar(entry.value.begin()->second);
    std::string value;
    if (!entry.value["env"]) {
      absl::StatusOr<std::string> secret = ReadSecretFile(folder_ / place);
      if (!secret.ok()) entry.Refuse(name + ": " + std::string(secret.status().message()));
      value = *std::move(secret);
    } else if (const char* variable = std::getenv(place.c_str())) {
      value = variable;
    }
    if (value.empty()) {
      entry.Refuse(fmt::format("{} comes from {}, which is not set", name, ShownName(place)));
    }
    document_.Spend(entry.value, value.size());
    return value;
  }

  YamlDocument document_;
  const std::filesystem::path folder_;
  const Keys camera_keys_ = KeysOf(CameraSettings());
};

}  // namespace

absl::StatusOr<ConfigFile> ReadConfigFile(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxConfigBytes));
  // An editor caught while saving, or a failed export, must not remove every camera.
  if (absl::StripAsciiWhitespace(text).empty()) {
    return absl::InvalidArgumentError(path.string() + " is empty; for no cameras write `cameras:`");
  }
  try {
    return Reader(text, path.parent_path()).Read();
  } catch (const YAML::Exception& error) {
    return absl::InvalidArgumentError(
        fmt::format("{}:{}: {}", path.string(), std::max(error.mark.line, 0) + 1, error.msg));
  } catch (const std::bad_alloc&) {  // A reload must not take the cameras down with it.
    return absl::ResourceExhaustedError("not enough memory to read " + path.string());
  }
}

absl::StatusOr<std::string> ReadSecretFile(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxSecretBytes));
  std::string secret(absl::StripAsciiWhitespace(absl::StripPrefix(text, "\xEF\xBB\xBF")));
  if (secret.empty() || secret.find('\0') != std::string::npos) {
    return absl::InvalidArgumentError(path.string() + " is empty, or is not UTF-8 text");
  }
  return secret;
}

bool IsSecretKey(std::string_view key) { return key == "password" || key.ends_with("_token"); }

std::string ShownName(std::string_view name) {
  constexpr size_t kLongest = 70;
  size_t length = 0;
  while (length < std::min(name.size(), kLongest) &&
         (IsValidName(name.substr(length, 1)) || name[length] == '.')) {
    ++length;
  }
  return std::string(name.substr(0, length)) + (length < name.size() ? "..." : "");
}

absl::Status CheckCameraName(std::string_view name) {
  if (IsValidName(name)) return absl::OkStatus();
  return BadValueError("a camera's name", ShownName(name), "1 to 64 letters, digits, _ or -");
}

}  // namespace rankmask
