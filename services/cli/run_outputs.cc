#include "services/cli/run_outputs.h"

#include <fmt/format.h>

#include <map>

#include "pipeline/address.h"
#include "pipeline/codecs/png.h"
#include "services/cli/drawing.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

namespace fs = std::filesystem;

fs::path Resolved(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  return (error ? path : resolved) / "";
}

// Saving over the loaded model is how a run carries on from another, and it is atomic.
bool UpdatesLoadedModel(const RunArgs& args) {
  return !args.load_model.empty() && Resolved(args.load_model) == Resolved(args.save_model);
}

absl::Status CheckDistinct(const RunArgs& args) {
  ASSIGN_OR_RETURN(const SourceAddress source, ParseAddress(args.source));
  const bool updates = !args.save_model.empty() && UpdatesLoadedModel(args);
  const std::pair<std::string_view, std::string> uses[] = {
      {"the source", source.location},  {"--load-model", updates ? "" : args.load_model},
      {"--masks", args.masks},          {"--boxes", args.boxes},
      {"--events", args.events},        {"--overlay", args.overlay},
      {"--save-model", args.save_model}};
  std::map<fs::path, std::string_view> users;
  for (const auto& [user, path] : uses) {
    if (path.empty() || path == ResultLog::kStdout) continue;
    if (const auto [earlier, added] = users.emplace(Resolved(path), user); !added) {
      return absl::InvalidArgumentError(
          fmt::format("{} and {} are both {}", earlier->second, user, path));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunOutputs::Check(const RunArgs& args) {
  RETURN_IF_ERROR(CheckDistinct(args));
  if (!args.masks.empty()) {
    RETURN_IF_ERROR(ImageFolder::Check(args.masks, kMaskPrefix, args.overwrite));
  }
  for (const std::string& file : {args.boxes, args.events, args.overlay}) {
    if (file != ResultLog::kStdout) RETURN_IF_ERROR(CheckFreeToWrite(file, args.overwrite));
  }
  if (!args.overlay.empty()) RETURN_IF_ERROR(VideoWriter::Check(args.overlay));
  if (args.save_model.empty()) return absl::OkStatus();
  // A model is renamed into place, which would replace even /dev/null.
  if (std::error_code ignored; fs::is_other(args.save_model, ignored)) {
    return absl::InvalidArgumentError("--save-model needs a regular file, not " + args.save_model);
  }
  return CheckFreeToWrite(args.save_model, args.overwrite || UpdatesLoadedModel(args));
}

absl::StatusOr<RunOutputs> RunOutputs::Create(const RunArgs& args, double fps) {
  RunOutputs outputs;
  // The model is written last, which is too late to learn that it cannot be.
  if (!args.save_model.empty()) RETURN_IF_ERROR(PrepareFolderFor(args.save_model));
  if (!args.overlay.empty()) {
    RETURN_IF_ERROR(PrepareFolderFor(args.overlay));
    ASSIGN_OR_RETURN(outputs.overlay_, VideoWriter::Create(args.overlay, fps));
  }
  if (!args.boxes.empty()) {
    ASSIGN_OR_RETURN(outputs.boxes_, ResultLog::ForBoxes(args.boxes, args.overwrite));
  }
  if (!args.events.empty()) {
    ASSIGN_OR_RETURN(outputs.events_, ResultLog::ForEvents(args.events, args.overwrite));
  }
  if (!args.masks.empty()) {
    ASSIGN_OR_RETURN(outputs.masks_, ImageFolder::Create(args.masks, kMaskPrefix, args.overwrite));
  }
  return outputs;
}

absl::Status RunOutputs::Write(const Result& result) {
  if (masks_) RETURN_IF_ERROR(masks_->Write(result.frame.sequence, EncodePng(result.mask)));
  if (boxes_) RETURN_IF_ERROR(boxes_->WriteBoxes(result));
  if (events_) RETURN_IF_ERROR(events_->WriteEvents(result.events));
  if (overlay_) RETURN_IF_ERROR(overlay_->Write(DrawOverlay(result), result.frame.seconds));
  return absl::OkStatus();
}

absl::Status RunOutputs::Finish(std::span<const Event> last_events) {
  absl::Status status;
  if (boxes_) status.Update(boxes_->Close());
  if (events_) {
    status.Update(events_->WriteEvents(last_events));
    status.Update(events_->Close());
  }
  if (overlay_) status.Update(overlay_->Finish());
  return status;
}

}  // namespace rankmask
