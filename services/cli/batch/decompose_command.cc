#include <absl/strings/match.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>

#include "pipeline/codecs/png.h"
#include "services/cli/batch/clip.h"
#include "services/cli/batch/memory_limit.h"
#include "services/cli/batch/npy.h"
#include "services/cli/batch/timed_solve.h"
#include "services/cli/output_file.h"
#include "services/cli/start_pool.h"
#include "services/cli/terminal.h"
#include "solvers/batch/clip_matrix.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

namespace fs = std::filesystem;

struct Series {
  std::string_view folder;
  std::string_view prefix;
};
constexpr std::array kSeries = {Series{"background", "bg"}, Series{"foreground", "fg"},
                                Series{"masks", kMaskPrefix}};

absl::Status DecomposeMatrix(const DecomposeArgs& args, WorkerPool& pool,
                             nlohmann::ordered_json& summary) {
  const BatchArgs& batch = args.batch;
  if (batch.range != FrameRange() || !batch.size.empty() || batch.colour) {
    return absl::InvalidArgumentError(
        "--first, --last, --every, --size and --colour are for video, not for a matrix");
  }
  ASSIGN_OR_RETURN(const BatchOptions options, ChooseOptions({}, batch, args.solver));
  const fs::path low_rank_file = fs::path(args.out) / "L.npy";
  const fs::path sparse_file = fs::path(args.out) / "S.npy";
  RETURN_IF_ERROR(CheckFreeToWrite(low_rank_file, batch.overwrite));
  RETURN_IF_ERROR(CheckFreeToWrite(sparse_file, batch.overwrite));
  const auto check_memory = [&](Index rows, Index columns) {
    const double needed = DecompositionBytes(options, rows, columns, pool.threads());
    const double limit = MemoryLimit(batch.max_memory_mb);
    if (needed <= limit) return absl::OkStatus();
    return TooBigError(fmt::format("a {}x{} matrix", rows, columns), needed, limit,
                       "save fewer rows or columns");
  };
  ASSIGN_OR_RETURN(Matrix x, ReadNpy(args.source, check_memory));
  RETURN_IF_ERROR(CreateParentFolders(low_rank_file));

  summary = {{"solver", options.solver}, {"rows", x.rows()}, {"columns", x.cols()}};
  ASSIGN_OR_RETURN(const Decomposition split, TimedSolve(std::move(x), options, pool, summary));
  RETURN_IF_ERROR(WriteNpy(low_rank_file, split.low_rank, batch.overwrite));
  return WriteNpy(sparse_file, split.sparse, batch.overwrite);
}

absl::Status WriteFrame(const Clip& clip, const Decomposition& split, int index, int threshold,
                        const std::vector<ImageFolder>& folders) {
  const Picture& frame = clip.frames[index];
  const Picture background = ColumnPicture(split.low_rank, index, frame);
  ASSIGN_OR_RETURN(const std::string background_png, EncodePng(background));
  ASSIGN_OR_RETURN(const std::string foreground_png,
                   EncodePng(ColumnMagnitude(split.sparse, index, frame.size())));
  const int64_t number = clip.numbers[index];
  RETURN_IF_ERROR(folders[0].Write(number, background_png));
  RETURN_IF_ERROR(folders[1].Write(number, foreground_png));
  return folders[2].Write(number, EncodePng(DifferenceMask(frame, background, threshold)));
}

absl::Status WriteFrames(const DecomposeArgs& args, const Clip& clip, const Decomposition& split,
                         WorkerPool& pool) {
  constexpr int kFramesAtOnce = 32;
  std::vector<ImageFolder> folders;
  for (const Series& series : kSeries) {
    ASSIGN_OR_RETURN(ImageFolder folder, ImageFolder::Create(fs::path(args.out) / series.folder,
                                                             series.prefix, args.batch.overwrite));
    folders.push_back(std::move(folder));
  }
  const auto frames = static_cast<int>(clip.frames.size());
  ProgressBar progress("writing", frames);
  for (int done = 0; done < frames; done += kFramesAtOnce) {
    progress.Update(done);
    std::array<absl::Status, kFramesAtOnce> outcomes;
    pool.ParallelFor(std::min(kFramesAtOnce, frames - done), [&](int i) {
      outcomes[i] = WriteFrame(clip, split, done + i, args.batch.mask_threshold, folders);
    });
    for (const absl::Status& outcome : outcomes) RETURN_IF_ERROR(outcome);
  }
  return absl::OkStatus();
}

absl::Status DecomposeClip(const DecomposeArgs& args, WorkerPool& pool,
                           nlohmann::ordered_json& summary) {
  ASSIGN_OR_RETURN(const BatchOptions options,
                   ChooseOptions(BatchOptions::ForVideo(), args.batch, args.solver));
  for (const Series& series : kSeries) {
    RETURN_IF_ERROR(ImageFolder::Check(fs::path(args.out) / series.folder, series.prefix,
                                       args.batch.overwrite));
  }
  const MemoryNeed need = [&](Index rows, Index columns) {
    return DecompositionBytes(options, rows, columns, pool.threads());
  };
  ASSIGN_OR_RETURN(FrameFeed feed, OpenFeed(args.source, args.batch.range));
  ASSIGN_OR_RETURN(const Clip clip, ReadClip(std::exchange(feed, {}), args.batch, need));
  // A folder that cannot be made should fail before the long part.
  RETURN_IF_ERROR(CreateParentFolders(fs::path(args.out) / kSeries[0].folder));

  const cv::Size size = clip.frames[0].size();
  summary = {{"solver", options.solver},
             {"frames", clip.frames.size()},
             {"width", size.width},
             {"height", size.height}};
  ASSIGN_OR_RETURN(const Decomposition split,
                   TimedSolve(ClipMatrix(clip.frames), options, pool, summary));
  return WriteFrames(args, clip, split, pool);
}

}  // namespace

absl::Status DecomposeCommand(const DecomposeArgs& args) {
  WorkerPool pool = StartPool(args.batch.threads);
  nlohmann::ordered_json summary;
  RETURN_IF_ERROR(absl::EndsWithIgnoreCase(args.source, ".npy")
                      ? DecomposeMatrix(args, pool, summary)
                      : DecomposeClip(args, pool, summary));
  return Print(JsonLine(summary));
}

}  // namespace rankmask
