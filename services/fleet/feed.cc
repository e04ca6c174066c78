#include "services/fleet/feed.h"

#include <fmt/format.h>

#include <algorithm>

namespace rankmask {

int64_t FramesLost(const CameraStats& stats) {
  return stats.frames_dropped[kDropOverload] + stats.frames_dropped[kDropBacklog];
}

Feed::Feed(std::unique_ptr<Camera> camera) : camera_(std::move(camera)) {
  subscription_ = camera_->Subscribe({[this](const ResultPtr& result) { OnResult(result); },
                                      [this](const Event& event) { OnEvent(event); },
                                      [this](const CameraStatus& status) { OnStatus(status); }});
  const std::lock_guard lock(mutex_);
  recent_.clear();  // Not having connected yet is no outage.
}

absl::StatusOr<SharedResultPtr> Feed::Latest() const {
  const std::lock_guard lock(mutex_);
  if (latest_ != nullptr) return latest_;
  return absl::UnavailableError(
      fmt::format("camera {} has no frame: {}", name(),
                  presence_.reason.empty() ? "it is just starting" : presence_.reason));
}

int Feed::subscribers() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(std::count_if(watchers_.begin(), watchers_.end(),
                                        [](const Watcher* one) { return one->wants_results(); }));
}

std::vector<Event> Feed::RecentEvents() const {
  const std::lock_guard lock(mutex_);
  return {recent_.begin(), recent_.end()};
}

void Feed::Join(Watcher& watcher) {
  const std::lock_guard lock(mutex_);
  watchers_.insert(&watcher);
  watcher.OnEvent(name(), presence_, true);
  for (const Event& start : motion_) watcher.OnEvent(name(), start, true);
}

void Feed::Leave(Watcher& watcher) {
  const std::lock_guard lock(mutex_);
  watchers_.erase(&watcher);
}

void Feed::OnResult(const ResultPtr& result) {
  // The camera's count may already hold frames that came after this one.
  const int64_t gap = std::max<int64_t>(result->frame.sequence - last_sequence_ - 1, 0);
  const int64_t lost =
      gap == 0 ? 0 : std::min(gap, FramesLost(camera_->stats()) - losses_reported_);
  last_sequence_ = result->frame.sequence;
  losses_reported_ += lost;

  SharedResultPtr shared = std::make_shared<SharedResult>(result);
  const std::lock_guard lock(mutex_);
  for (Watcher* watcher : watchers_) results_dropped_ += watcher->OnResult(name(), shared, lost);
  latest_.swap(shared);  // The old frame is freed outside the lock.
}

void Feed::OnEvent(const Event& event) {
  // OnStatus makes these, as it also hears of a first attempt and of a changed reason.
  if (event.kind == EventKind::kCameraUp || event.kind == EventKind::kCameraDown) return;
  const std::lock_guard lock(mutex_);
  if (event.kind == EventKind::kMotionStarted) motion_.push_back(event);
  if (event.kind == EventKind::kMotionEnded) {
    std::erase_if(motion_, [&](const Event& start) { return start.zone == event.zone; });
  }
  Tell(event);
}

void Feed::OnStatus(const CameraStatus& status) {
  Event presence;
  presence.kind = status.up() ? EventKind::kCameraUp : EventKind::kCameraDown;
  presence.wall_time = status.since;
  if (!status.up()) presence.reason = status.reason.empty() ? Name(status.state) : status.reason;

  const std::lock_guard lock(mutex_);
  if (!status.up()) latest_ = nullptr;
  if (presence.kind == presence_.kind && presence.reason == presence_.reason) return;
  presence_ = presence;
  Tell(presence);
}

void Feed::Tell(const Event& event) {
  constexpr size_t kRecentEvents = 50;
  if (recent_.size() == kRecentEvents) recent_.pop_front();
  recent_.push_back(event);
  for (Watcher* watcher : watchers_) watcher->OnEvent(name(), event, false);
}

}  // namespace rankmask
