#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include <opencv2/core.hpp>

#include "pipeline/address.h"
#include "pipeline/codecs/png.h"
#include "services/cli/batch/contact_sheet.h"
#include "services/cli/batch/contender.h"
#include "services/cli/batch/timed_solve.h"
#include "services/cli/output_file.h"
#include "services/cli/scoring.h"
#include "services/cli/start_pool.h"
#include "services/cli/terminal.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

using Json = nlohmann::ordered_json;

struct Column {
  const char* key;
  const char* heading;
  const char* format;
};
constexpr std::array kColumns = {
    Column{"seconds", "seconds", "{:.2f}"}, Column{"iterations", "iterations", "{:.0f}"},
    Column{"rank", "rank", "{:.4g}"},       Column{"relative_error", "rel. error", "{:.2e}"},
    Column{"rmse", "RMSE", "{:.3f}"},       Column{"f", "F", "{:.3f}"}};

std::string FormatRow(const std::string& label, size_t label_width, const Json* summary) {
  std::string row = fmt::format("{:<{}}", label, label_width);
  for (const Column& column : kColumns) {
    std::string cell = column.heading;
    if (summary != nullptr) {
      cell = summary->contains(column.key)
                 ? fmt::format(fmt::runtime(column.format), summary->at(column.key).get<double>())
                 : "-";
    }
    row += fmt::format("{:>12}", cell);
  }
  return row + '\n';
}

struct NamedSource {
  std::string name;
  std::function<absl::StatusOr<FrameFeed>()> open;
};

// Each argument is a labelled clip, a tree of them, or else any other source.
std::vector<NamedSource> ListSources(const CompareArgs& args) {
  const FrameRange& range = args.batch.range;
  std::vector<NamedSource> sources;
  for (const std::string& path : args.clips) {
    const absl::StatusOr<std::vector<LabelledClip>> clips = FindLabelledClips(path);
    if (!clips.ok()) {
      sources.push_back({RedactAddress(path), [path, range] { return OpenFeed(path, range); }});
      continue;
    }
    for (const LabelledClip& clip : *clips) {
      sources.push_back({clip.name, [clip, range] { return OpenFeed(clip, range); }});
    }
  }
  return sources;
}

// The frame with the most labelled foreground, or else the middle one.
size_t FrameToShow(const Clip& clip) {
  size_t shown = clip.frames.size() / 2;
  int most = 0;
  for (size_t i = 0; i < clip.frames.size(); ++i) {
    if (clip.labels[i].empty()) continue;
    if (const int count = cv::countNonZero(clip.labels[i] > kLastUnscoredLabel); count > most) {
      shown = i;
      most = count;
    }
  }
  return shown;
}

void AddScore(const Clip& clip, const Outcome& outcome, Json& summary) {
  Score score;
  for (size_t i = 0; i < clip.frames.size(); ++i) {
    if (!clip.labels[i].empty()) score += ScoreMask(outcome.masks[i], clip.labels[i]);
  }
  if (score.scored() > 0) summary["f"] = Rounded(score.f());
}

// Prints each row as soon as it is known, as a whole table can take minutes.
absl::Status CompareOn(const NamedSource& source, const std::vector<Contender>& contenders,
                       const CompareArgs& args, ContactSheet& sheet) {
  const MemoryNeed need = [&](Index rows, Index columns) {
    double most = 0;
    for (const Contender& contender : contenders)
      most = std::max(most, contender.need(rows, columns));
    return most;
  };
  ASSIGN_OR_RETURN(FrameFeed feed, source.open());
  ASSIGN_OR_RETURN(const Clip clip, ReadClip(std::exchange(feed, {}), args.batch, need));
  const size_t shown = FrameToShow(clip);
  sheet.StartBand(clip.frames[0].size());
  sheet.Add(fmt::format("{}, {}", std::filesystem::path(source.name).filename().native(),
                        clip.numbers[shown]),
            clip.frames[shown], clip.labels[shown]);

  size_t width = source.name.size();
  for (const Contender& contender : contenders) width = std::max(width, contender.name.size());
  if (!args.json) RETURN_IF_ERROR(Print(FormatRow(source.name, width, nullptr)));
  for (const Contender& contender : contenders) {
    Json summary = {{"clip", source.name}, {"solver", contender.name}};
    ASSIGN_OR_RETURN(const Outcome outcome, contender.run(clip, shown, summary));
    AddScore(clip, outcome, summary);
    sheet.Add(contender.name, outcome.background, outcome.masks[shown].ToImage());
    RETURN_IF_ERROR(
        Print(args.json ? JsonLine(summary) : FormatRow(contender.name, width, &summary)));
  }
  return args.json ? absl::OkStatus() : Print("\n");
}

}  // namespace

absl::Status CompareCommand(const CompareArgs& args) {
  RETURN_IF_ERROR(CheckPngOut(args.out, args.batch.overwrite));
  WorkerPool pool = StartPool(args.batch.threads);
  std::vector<Contender> contenders;
  for (const std::string& name : args.solvers.empty() ? BatchSolverNames() : args.solvers) {
    ASSIGN_OR_RETURN(Contender contender, MakeContender(name, args.batch, pool));
    contenders.push_back(std::move(contender));
  }
  const std::vector<NamedSource> sources = ListSources(args);
  // A mistyped last clip, or a folder that takes no sheet, should fail before the long part.
  for (const NamedSource& source : sources) RETURN_IF_ERROR(source.open().status());
  RETURN_IF_ERROR(PrepareFolderFor(args.out));

  ContactSheet sheet;
  for (const NamedSource& source : sources) {
    RETURN_IF_ERROR(CompareOn(source, contenders, args, sheet));
  }
  ASSIGN_OR_RETURN(const std::string png, EncodePng(sheet.Draw()));
  return WriteFile(args.out, png, args.batch.overwrite);
}

}  // namespace rankmask
