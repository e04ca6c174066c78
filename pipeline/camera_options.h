#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pipeline/source.h"
#include "solvers/options.h"

namespace rankmask {

inline constexpr int kMaxZones = 32;

// A named area whose activity is reported. As text: "door: 0,0 0.5,0 0.5,1; gate: ...".
struct Zone {
  std::string name;
  Polygon polygon;

  bool operator==(const Zone& other) const = default;
};

// CameraSettings gives each field's range and meaning.
struct CameraOptions {
  std::string source;
  SourceOptions input;  // Its keys have no prefix.

  double max_fps = 0;
  int max_width = 0;
  int max_height = 0;
  std::string background;

  std::vector<Zone> zones;
  double motion_start_seconds = 0.3;
  double motion_end_seconds = 2;

  SolverOptions solver;  // Its keys start with "solver.".

  bool operator==(const CameraOptions& other) const = default;
};

// `get` gives true values, secrets included, for storage. Show only ShownValue's.
const std::vector<Setting<CameraOptions>>& CameraSettings();

// A setting's value as a log, a reply or a page may show it: `password` and `source` are redacted.
std::string ShownValue(std::string_view key, std::string_view value);

// True for the settings other than `source` whose value is a path on this machine.
bool NamesLocalFile(std::string_view key);

// Checks each field, and the rules that join fields, without touching any file. A message starts
// with its key and holds no secret. An empty `source` passes, so that defaults can be checked.
absl::Status Validate(const CameraOptions& options);

// [A-Za-z0-9_-]{1,64}, the rule for the names of cameras and zones.
bool IsValidName(std::string_view name);

}  // namespace rankmask
