#include "services/cli/score_table.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "services/cli/terminal.h"

namespace rankmask {
namespace {

struct Measure {
  const char* key;
  const char* heading;
  double (Score::*of)() const;
};

constexpr std::array<Measure, 4> kMeasures = {{{"precision", "precision", &Score::precision},
                                               {"recall", "recall", &Score::recall},
                                               {"f", "F", &Score::f},
                                               {"pwc", "PWC", &Score::pwc}}};

}  // namespace

double MethodScores::Mean(double (Score::*measure)() const) const {
  double sum = 0;
  for (const ClipScore& row : clips) sum += (row.score.*measure)();
  return sum / static_cast<double>(clips.size());
}

std::string FormatScoreTable(std::span<const MethodScores> methods) {
  size_t width = std::string_view("rankmask").size();
  for (const ClipScore& row : methods.front().clips) width = std::max(width, row.clip.size());

  std::string table;
  const auto add_row = [&](std::string_view label, const auto& cell) {
    table += fmt::format("{:<{}}", label, width);
    for (const Measure& measure : kMeasures) table += fmt::format("{:>11}", cell(measure));
    table += '\n';
  };
  for (const MethodScores& method : methods) {
    if (!table.empty()) table += '\n';
    add_row(method.method, [](const Measure& measure) { return measure.heading; });
    for (const ClipScore& row : method.clips) {
      add_row(row.clip, [&](const Measure& measure) {
        return fmt::format("{:.3f}", (row.score.*measure.of)());
      });
    }
    add_row("mean",
            [&](const Measure& measure) { return fmt::format("{:.3f}", method.Mean(measure.of)); });
  }
  return table;
}

std::string FormatScoreJson(std::span<const MethodScores> methods) {
  nlohmann::ordered_json json;
  for (const MethodScores& method : methods) {
    for (const Measure& measure : kMeasures) {
      json[method.method]["mean"][measure.key] = Rounded(method.Mean(measure.of));
    }
    for (const auto& [clip, score] : method.clips) {
      nlohmann::ordered_json& row = json[method.method]["clips"][clip];
      for (const Measure& measure : kMeasures) row[measure.key] = Rounded((score.*measure.of)());
      row["tp"] = score.true_positives;
      row["fp"] = score.false_positives;
      row["fn"] = score.false_negatives;
      row["tn"] = score.true_negatives;
    }
  }
  return JsonLine(json);
}

}  // namespace rankmask
