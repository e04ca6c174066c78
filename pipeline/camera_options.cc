#include "pipeline/camera_options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

#include "pipeline/address.h"
#include "solvers/solver.h"
#include "solvers/status_macros.h"
#include "solvers/text.h"

namespace rankmask {
namespace {

constexpr size_t kLongestText = 4096;

// Takes any text, since a refusal would quote it and it may be a secret. Validate checks it.
ValueRule<std::string> TextRule(std::string allowed, bool trim = true) {
  return {std::move(allowed),
          [trim](std::string_view text) {
            return std::optional(trim ? Trimmed(text) : std::string(text));
          },
          [](const std::string& value) { return value; }};
}

ValueRule<std::string> DecoderRule() {
  ValueRule<std::string> rule = TextRule("the name of a GStreamer element, or nothing");
  rule.parse = [](std::string_view text) -> std::optional<std::string> {
    std::string name = Normalised(text);
    if (!name.empty() && !IsValidName(name)) return std::nullopt;
    return name;
  };
  return rule;
}

std::optional<std::vector<Zone>> ParseZones(std::string_view text) {
  std::vector<Zone> zones;
  const absl::string_view all(text.data(), text.size());
  for (const absl::string_view part : absl::StrSplit(all, ';', absl::SkipWhitespace())) {
    auto [name, points] =
        std::pair<std::string, std::string>(absl::StrSplit(part, absl::MaxSplits(':', 1)));
    absl::StripAsciiWhitespace(&name);
    const std::optional<std::vector<Polygon>> polygons = ParsePolygons(points);
    if (!IsValidName(name) || !polygons || polygons->empty() || zones.size() == kMaxZones) {
      return std::nullopt;
    }
    for (const Zone& earlier : zones) {
      if (earlier.name == name) return std::nullopt;
    }
    zones.push_back({std::move(name), polygons->front()});
  }
  return zones;
}

std::string FormatZones(const std::vector<Zone>& zones) {
  std::string text;
  for (const Zone& zone : zones) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : "; ", zone.name,
                        FormatPolygons({&zone.polygon, 1}));
  }
  return text;
}

std::vector<Setting<SourceOptions>> SourceSettings() {
  using O = SourceOptions;
  return {
      Declare("username", &O::username, TextRule("any text"),
              "For an RTSP or HTTP camera whose URL has none."),
      Declare("password", &O::password, TextRule("any text", false),
              "As it is, without percent-encoding. One in the URL comes first."),
      Declare("transport", &O::transport, ChoiceRule({"tcp", "udp"}), "How RTSP carries video."),
      Declare("tls_ca_file", &O::tls_ca_file, TextRule("a path, or nothing"),
              "PEM certificates to trust for rtsps and https, in place of the system's."),
      Declare("tls_verify", &O::tls_verify, SwitchRule(),
              "Whether the camera's certificate is checked."),
      Declare("timeout_seconds", &O::timeout_seconds, NumberRule(0.5, 600),
              "A camera that gives no frame for this long is down."),
      Declare("decoder", &O::decoder, DecoderRule(),
              "The decoder element, such as vah264dec. By default, the best software decoder."),
      Declare("decoder_threads", &O::decoder_threads, IntegerRule(0, 16),
              "Threads for this camera's decoder. 0 gives one, or two above 1440p."),
      Declare("assumed_fps", &O::assumed_fps, NumberRule(0.001, 1000),
              "The frame rate of image folders, and of recordings without timestamps."),
  };
}

std::vector<Setting<CameraOptions>> AllSettings() {
  using O = CameraOptions;
  std::vector<Setting<O>> table = {
      Declare("source", &O::source,
              TextRule("a video file, an image folder, /dev/video*, or an rtsp, rtsps, http, https "
                       "or demo URL"),
              "Where the video comes from."),
  };
  AppendNested(table, "", &O::input, SourceSettings());
  const std::string zone_rule = fmt::format(
      "up to {} zones as NAME: x,y x,y x,y with ; between zones, each with its own name of "
      "letters, digits, _ and -, and 3 to {} points from 0 to 1",
      kMaxZones, kMaxPolygonPoints);
  table.insert(
      table.end(),
      {
          Declare("max_fps", &O::max_fps, NumberRule(0, 1000),
                  "Frames above this rate are left out. 0 takes them all."),
          Declare("max_width", &O::max_width, IntegerRule(0, kMaxFrameSide),
                  "Wider frames are scaled down for analysis; results keep the source's size. 0 "
                  "is no cap."),
          Declare("max_height", &O::max_height, IntegerRule(0, kMaxFrameSide),
                  "As max_width, for the height."),
          Declare("background", &O::background, TextRule("a path, or nothing"),
                  "A picture of the empty scene, from which the model starts."),
          Declare("zones", &O::zones,
                  ValueRule<std::vector<Zone>>{zone_rule, ParseZones, FormatZones},
                  "Named areas with their own activity and motion events."),
          Declare("motion_start_seconds", &O::motion_start_seconds, NumberRule(0, 3600),
                  "Foreground must last this long before motion starts."),
          Declare("motion_end_seconds", &O::motion_end_seconds, NumberRule(0, 3600),
                  "Foreground must be gone this long before motion ends."),
      });
  AppendNested(table, "solver.", &O::solver, SolverSettings());
  return table;
}

}  // namespace

const std::vector<Setting<CameraOptions>>& CameraSettings() {
  static const std::vector<Setting<CameraOptions>> kSettings = AllSettings();
  return kSettings;
}

std::string ShownValue(std::string_view key, std::string_view value) {
  if (key == "source") return RedactAddress(value);
  return std::string(key == "password" && !value.empty() ? "***" : value);
}

bool NamesLocalFile(std::string_view key) { return key == "background" || key == "tls_ca_file"; }

absl::Status Validate(const CameraOptions& options) {
  RETURN_IF_ERROR(CheckSettings(CameraSettings(), options));
  for (const auto& [key, text] : {std::pair("username", &options.input.username),
                                  {"password", &options.input.password},
                                  {"tls_ca_file", &options.input.tls_ca_file},
                                  {"background", &options.background}}) {
    if (text->size() > kLongestText ||
        std::any_of(text->begin(), text->end(), absl::ascii_iscntrl)) {
      return absl::InvalidArgumentError(
          fmt::format("{} must be one line of at most {} bytes", key, kLongestText));
    }
  }
  if (const absl::Status status = Validate(options.solver); !status.ok()) {
    return absl::InvalidArgumentError("solver." + std::string(status.message()));
  }
  if (options.source.empty()) return absl::OkStatus();
  const absl::Status status = MakeSource(options.source, options.input, Playback::kLive).status();
  return {status.code(), "source is wrong: " + std::string(status.message())};
}

bool IsValidName(std::string_view name) {
  return !name.empty() && name.size() <= 64 && std::all_of(name.begin(), name.end(), [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-';
  });
}

}  // namespace rankmask
