#include "services/cli/eval_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>

#include <opencv2/imgproc.hpp>

#include "pipeline/codecs/frame_size.h"
#include "services/cli/assignments.h"
#include "services/cli/error_report.h"
#include "services/cli/output_file.h"
#include "services/cli/score_table.h"
#include "services/cli/segmenter.h"
#include "services/cli/start_pool.h"
#include "services/cli/terminal.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

namespace fs = std::filesystem;

absl::Status Rescale(LabelledFrame& input, double scale) {
  const Picture source = input.frame.picture;
  const cv::Size size = cv::Size2d(source.size()) * scale;
  RETURN_IF_ERROR(CheckDecodedSize(size));
  const auto resized = [](const cv::Mat& plane, cv::Size to, int filter) {
    cv::Mat result;
    if (!plane.empty()) cv::resize(plane, result, to, 0, 0, filter);
    return result;
  };
  const int filter = scale > 1 ? cv::INTER_CUBIC : cv::INTER_AREA;
  input.frame.picture = {resized(source.y, size, filter),
                         resized(source.u, ChromaSize(size), filter),
                         resized(source.v, ChromaSize(size), filter)};
  input.labels = resized(input.labels, size, cv::INTER_NEAREST_EXACT);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<LabelledClip>> FindAllClips(const std::vector<std::string>& roots) {
  std::vector<LabelledClip> clips;
  std::set<std::string> names;
  for (const std::string& root : roots) {
    ASSIGN_OR_RETURN(const std::vector<LabelledClip> found, FindLabelledClips(root));
    for (const LabelledClip& clip : found) {
      if (!names.insert(clip.name).second) {
        return absl::InvalidArgumentError("two clips are named " + clip.name +
                                          "; give the folder above them instead");
      }
      clips.push_back(clip);
    }
  }
  return clips;
}

fs::path FileFor(const LabelledClip& clip, const fs::path& folder, const char* extension) {
  return folder.empty() ? folder : folder / (clip.name + extension);
}

class Evaluation {
 public:
  Evaluation(const EvalArgs& args, CameraOptions options, std::vector<LabelledClip> clips)
      : args_(args),
        options_(std::move(options)),
        clips_(std::move(clips)),
        pool_(StartPool(args.threads)) {
    methods_.emplace_back(args.masks.empty() ? "rankmask" : "masks");
    for (const std::string_view peer : kPeerNames) {
      if (std::count(args.peers.begin(), args.peers.end(), peer) > 0) methods_.emplace_back(peer);
    }
  }

  // Clips run side by side, each on one thread. A lone clip gets the whole pool.
  absl::StatusOr<std::vector<MethodScores>> Run() {
    for (const LabelledClip& clip : clips_) {
      RETURN_IF_ERROR(CheckFreeToWrite(SheetFile(clip), args_.overwrite));
      RETURN_IF_ERROR(CheckFreeToWrite(VideoFile(clip), args_.overwrite));
    }
    std::vector<MethodScores> table;
    for (const std::string& method : methods_) {
      table.push_back({method, std::vector<ClipScore>(clips_.size())});
    }
    std::optional<ProgressBar> progress;
    if (!alone()) progress.emplace("", clips_.size(), "clips").Update(0);
    std::mutex mutex;
    absl::Status failure;
    int finished = 0;
    ParallelFor(alone() ? nullptr : &pool_, static_cast<int>(clips_.size()), [&](int index) {
      if (failed_) return;
      const LabelledClip& clip = clips_[index];
      const absl::StatusOr<std::vector<Score>> scores = ScoreClip(clip);
      const std::lock_guard lock(mutex);
      if (!scores.ok()) {
        failure.Update({scores.status().code(),
                        fmt::format("{}: {}", clip.name, std::string(scores.status().message()))});
        failed_ = true;
        return;
      }
      for (size_t i = 0; i < table.size(); ++i) table[i].clips[index] = {clip.name, (*scores)[i]};
      if (progress) progress->Update(++finished);
    });
    RETURN_IF_ERROR(failure);
    return table;
  }

 private:
  bool alone() const { return clips_.size() == 1; }
  fs::path SheetFile(const LabelledClip& clip) const {
    return FileFor(clip, args_.error_sheets, ".png");
  }
  fs::path VideoFile(const LabelledClip& clip) const {
    return FileFor(clip, args_.error_videos, ".mp4");
  }

  absl::StatusOr<Segmenter> FirstSegmenter(const LabelledClip& clip) {
    if (args_.masks.empty()) return ProductSegmenter(options_, alone() ? &pool_ : nullptr);
    const fs::path own_folder = fs::path(args_.masks) / clip.name;
    std::error_code absent;
    return FolderSegmenter(alone() && !fs::is_directory(own_folder, absent) ? fs::path(args_.masks)
                                                                            : own_folder);
  }

  // One score for each method.
  absl::StatusOr<std::vector<Score>> ScoreClip(const LabelledClip& clip) {
    std::vector<Segmenter> segmenters(1);
    ASSIGN_OR_RETURN(segmenters[0], FirstSegmenter(clip));
    for (size_t i = 1; i < methods_.size(); ++i) segmenters.push_back(PeerSegmenter(methods_[i]));
    ASSIGN_OR_RETURN(auto reader, LabelledClipReader::Open(clip, options_.input));
    ASSIGN_OR_RETURN(auto report, ErrorReport::Create(methods_, SheetFile(clip), VideoFile(clip),
                                                      reader.info().fps / args_.every));
    std::optional<ProgressBar> progress;
    if (alone()) progress.emplace(clip.name, reader.info().frame_estimate);

    std::vector<Score> totals(methods_.size());
    for (int64_t index = 0; !failed_; ++index) {
      ASSIGN_OR_RETURN(std::optional<LabelledFrame> input, reader.Next());
      if (!input) break;
      if (progress) progress->Update(index);
      if (index % args_.every != 0) continue;
      if (args_.scale != 1) RETURN_IF_ERROR(Rescale(*input, args_.scale));
      RETURN_IF_ERROR(ScoreFrame(*input, segmenters, totals, report));
    }
    if (totals[0].scored() == 0) return absl::InvalidArgumentError("no frame has scored labels");
    RETURN_IF_ERROR(report.Finish());
    return totals;
  }

  static absl::Status ScoreFrame(const LabelledFrame& input, std::span<const Segmenter> segmenters,
                                 std::span<Score> totals, ErrorReport& report) {
    std::vector<BitMask> masks(segmenters.size());
    for (size_t i = 0; i < masks.size(); ++i) {
      ASSIGN_OR_RETURN(masks[i], segmenters[i](input));
    }
    if (input.labels.empty()) return absl::OkStatus();
    const Score before = totals[0];
    for (size_t i = 0; i < masks.size(); ++i) totals[i] += ScoreMask(masks[i], input.labels);
    if (totals[0].scored() == before.scored()) return absl::OkStatus();
    return report.Add(input, masks, totals[0].wrong() - before.wrong());
  }

  const EvalArgs& args_;
  CameraOptions options_;
  std::vector<LabelledClip> clips_;
  std::vector<std::string> methods_;
  WorkerPool pool_;
  std::atomic<bool> failed_ = false;
};

}  // namespace

absl::Status EvalCommand(const EvalArgs& args) {
  ASSIGN_OR_RETURN(CameraOptions options, OptionsFromAssignments(args.assignments));
  if (options.max_fps > 0) return absl::InvalidArgumentError("in eval, use --every for max_fps");
  ASSIGN_OR_RETURN(std::vector<LabelledClip> clips, FindAllClips(args.clips));
  ASSIGN_OR_RETURN(const std::vector<MethodScores> table,
                   Evaluation(args, std::move(options), std::move(clips)).Run());
  RETURN_IF_ERROR(Print(args.json ? FormatScoreJson(table) : FormatScoreTable(table)));
  if (const double mean_f = table[0].Mean(&Score::f); mean_f < args.min_f) {
    return absl::OutOfRangeError(fmt::format("mean F is {:.4f}, below {}", mean_f, args.min_f));
  }
  return absl::OkStatus();
}

}  // namespace rankmask
