#include "services/fleet/model_keeper.h"

#include <spdlog/spdlog.h>

namespace rankmask {
namespace {

// A camera whose scene keeps changing must not wear out the disk.
constexpr double kShortestRestSeconds = 30;
// In place of a frame count: the model is to be saved, but only after a rest.
constexpr int64_t kUnsaved = -1;

std::string FileName(const std::string& camera) { return camera + ".model"; }

}  // namespace

void ModelKeeper::Restore(Camera& camera) {
  const std::lock_guard lock(mutex_);
  saved_[&camera] = {};
  const std::optional<std::string> bytes = folder_.Load(kModelFile, FileName(camera.name()));
  if (!bytes) return;
  const absl::Status status = camera.LoadModel(*bytes);
  const std::string message(status.message());
  if (status.ok()) {
    saved_[&camera] = {.frames = kUnsaved, .at = SteadyClock::now()};
  } else if (absl::IsFailedPrecondition(status)) {
    spdlog::info("camera {}: relearning, as the saved model does not fit: {}", camera.name(),
                 message);
  } else {
    folder_.SetAside(FileName(camera.name()),
                     {status.code(), FileName(camera.name()) + ": " + message});
  }
}

void ModelKeeper::SaveIfDue(const Camera& camera, double seconds) {
  if (!folder_.keeps_files()) return;
  const std::lock_guard lock(mutex_);
  const auto entry = saved_.find(&camera);
  if (entry == saved_.end()) return;
  Saved& saved = entry->second;
  const CameraStatus status = camera.status();
  const Saved now = {camera.stats().frames_processed, status.epoch, SteadyClock::now()};
  if (now.frames == saved.frames) return;
  if (seconds > 0) {
    const double wait =
        now.epoch == saved.epoch ? seconds : std::min(seconds, kShortestRestSeconds);
    const bool rested = saved.frames == 0 || ToSeconds(now.at - saved.at) >= wait;
    if (!rested || status.state == CameraState::kLearning) return;
  }

  const std::string bytes = camera.SaveModel();
  if (bytes.empty()) return;
  const absl::Status written = folder_.Save(kModelFile, FileName(camera.name()), bytes);
  saved = now;
  if (!written.ok()) saved.frames = kUnsaved;
  if (failing_ == !written.ok()) return;
  failing_ = !written.ok();
  if (failing_) {
    spdlog::error("models are not being saved: {}", std::string(written.message()));
  } else {
    spdlog::info("models are being saved again");
  }
}

void ModelKeeper::Discard(const Camera& camera) {
  const std::lock_guard lock(mutex_);
  folder_.Remove(FileName(camera.name()));
  saved_[&camera] = {};
}

void ModelKeeper::Release(const Camera& camera) {
  const std::lock_guard lock(mutex_);
  saved_.erase(&camera);
}

void ModelKeeper::Delete(const std::string& name) { folder_.Remove(FileName(name)); }

}  // namespace rankmask
