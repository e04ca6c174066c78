#include "services/cli/result_log.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "services/cli/terminal.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

using Json = nlohmann::ordered_json;

std::string BoxesAsCsv(const Result& result) {
  std::string rows;
  for (const auto& [box, area] : result.Boxes()) {
    rows += fmt::format("{},{:.6f},{},{},{},{},{}\n", result.frame.sequence, result.frame.seconds,
                        box.x, box.y, box.width, box.height, area);
  }
  return rows;
}

std::string BoxesAsJson(const Result& result) {
  Json boxes = Json::array();
  for (const auto& [box, area] : result.Boxes()) {
    boxes.push_back(
        {{"x", box.x}, {"y", box.y}, {"width", box.width}, {"height", box.height}, {"area", area}});
  }
  Json zones = Json::object();
  for (const ZoneActivity& zone : result.zones) {
    zones[zone.name] = {{"foreground_ratio", Rounded(zone.ratio)}, {"motion", zone.motion}};
  }
  return JsonLine({{"frame", result.frame.sequence},
                   {"seconds", Rounded(result.frame.seconds)},
                   {"width", result.mask.width()},
                   {"height", result.mask.height()},
                   {"state", Name(result.state)},
                   {"epoch", result.epoch},
                   {"foreground_ratio", Rounded(result.summary.foreground_ratio)},
                   {"motion", result.motion},
                   {"zones", std::move(zones)},
                   {"boxes", std::move(boxes)}});
}

std::string EventAsCsv(const Event& event) {
  return fmt::format("{},{:.6f},{},{},\"{}\"\n", event.sequence, event.seconds, Name(event.kind),
                     event.zone, absl::StrReplaceAll(event.reason, {{"\"", "\"\""}}));
}

std::string EventAsJson(const Event& event) {
  return JsonLine({{"frame", event.sequence},
                   {"seconds", Rounded(event.seconds)},
                   {"event", Name(event.kind)},
                   {"zone", event.zone},
                   {"reason", event.reason}});
}

}  // namespace

absl::StatusOr<ResultLog> ResultLog::ForBoxes(const std::string& path, bool overwrite) {
  return Create(path, overwrite, "frame,seconds,x,y,width,height,area\n");
}

absl::StatusOr<ResultLog> ResultLog::ForEvents(const std::string& path, bool overwrite) {
  return Create(path, overwrite, "frame,seconds,event,zone,reason\n");
}

absl::StatusOr<ResultLog> ResultLog::Create(const std::string& path, bool overwrite,
                                            std::string_view csv_header) {
  if (path == kStdout) return ResultLog(OutputFile::Stdout(), /*csv=*/false);
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path, overwrite));
  const bool csv = absl::EndsWithIgnoreCase(path, ".csv");
  if (csv) RETURN_IF_ERROR(file.Write(csv_header));
  return ResultLog(std::move(file), csv);
}

absl::Status ResultLog::WriteBoxes(const Result& result) {
  return file_.Write(csv_ ? BoxesAsCsv(result) : BoxesAsJson(result));
}

absl::Status ResultLog::WriteEvents(std::span<const Event> events) {
  for (const Event& event : events) {
    RETURN_IF_ERROR(file_.Write(csv_ ? EventAsCsv(event) : EventAsJson(event)));
  }
  return absl::OkStatus();
}

}  // namespace rankmask
