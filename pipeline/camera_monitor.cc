#include "pipeline/camera_monitor.h"

#include <fmt/format.h>

namespace rankmask {

CameraMonitor::CameraMonitor(const std::string& name) : log_(name) {
  status_.reason = "no frame has come yet";
  status_.since = WallClock::now();
}

CameraStatus CameraMonitor::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

CameraStats CameraMonitor::stats() const {
  const std::lock_guard lock(mutex_);
  return stats_;
}

ResultPtr CameraMonitor::Latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

Subscription CameraMonitor::Subscribe(CameraListener listener) {
  const std::lock_guard round(audience_->mutex);
  const auto place = audience_->listeners.insert(audience_->listeners.end(), std::move(listener));
  if (place->on_status) place->on_status(status());
  return {&*place, [audience = audience_, place](void*) {
            // The listener's captures are destroyed outside the lock.
            std::list<CameraListener> leaving;
            const std::lock_guard last_round(audience->mutex);
            leaving.splice(leaving.end(), audience->listeners, place);
          }};
}

void CameraMonitor::Publish(const ResultPtr& result, SteadyClock::time_point taken) {
  const SteadyClock::time_point start = SteadyClock::now();
  const std::lock_guard round(audience_->mutex);
  std::vector<Event> events = result->events;
  std::unique_lock lock(mutex_);
  last_frame_ = EventAt(result->frame, EventKind::kCameraUp);
  if (!status_.up()) {
    events.insert(events.begin(), last_frame_);
    announced_down_ = false;
    rate_frames_ = 0;
  }
  const bool changed = ChangeState(result->state, result->reason);
  status_.epoch = result->epoch;
  status_.size = result->mask.size();
  Apply(events);
  Measure(*result, taken);
  const ResultPtr previous = std::exchange(latest_, result);
  lock.unlock();

  Announce(changed, result, events);
  const SteadyClock::time_point end = SteadyClock::now();
  lock.lock();
  stats_.stages[kStagePublish].Observe(ToSeconds(end - start));
  stats_.latency.Observe(ToSeconds(end - result->frame.decoded_at));
  lock.unlock();
}

void CameraMonitor::PublishOutage(CameraState state, const std::string& reason,
                                  std::vector<Event> ended_motion) {
  const std::lock_guard round(audience_->mutex);
  std::vector<Event> events = std::move(ended_motion);
  std::unique_lock lock(mutex_);
  if (state == CameraState::kDown && !std::exchange(announced_down_, true)) {
    Event& down = events.emplace_back(last_frame_);
    down.kind = EventKind::kCameraDown;
    down.reason = reason;
    down.wall_time = WallClock::now();
  }
  const bool changed = ChangeState(state, reason);
  Apply(events);
  stats_.fps = stats_.foreground_ratio = stats_.mean_rank = 0;
  latest_.reset();
  lock.unlock();
  Announce(changed, nullptr, events);
}

bool CameraMonitor::ChangeState(CameraState state, const std::string& reason) {
  if (state == status_.state && reason == status_.reason) return false;
  if (state != status_.state) status_.since = WallClock::now();
  status_.state = state;
  status_.reason = reason;
  return true;
}

void CameraMonitor::Apply(const std::vector<Event>& events) {
  for (const Event& event : events) {
    if (event.kind == EventKind::kSceneChanged) ++stats_.scene_changes;
    if (event.kind == EventKind::kMotionEnded) std::erase(status_.motion, event.zone);
    if (event.kind == EventKind::kMotionStarted) {
      status_.motion.push_back(event.zone);
      if (event.zone.empty()) ++stats_.motion_events;
    }
  }
}

void CameraMonitor::Measure(const Result& result, SteadyClock::time_point taken) {
  ++stats_.frames_processed;
  stats_.windows += result.summary.windows;
  stats_.window_iterations += result.summary.window_iterations;
  stats_.foreground_ratio = result.summary.foreground_ratio;
  stats_.mean_rank = result.summary.mean_rank;
  stats_.last_frame_time = result.frame.wall_time;
  stats_.stages[kStageDecode].Observe(result.frame.decode_seconds);
  stats_.stages[kStageQueue].Observe(ToSeconds(taken - result.frame.decoded_at));
  stats_.stages[kStageScale].Observe(result.scale_seconds);
  stats_.stages[kStageSolve].Observe(result.solve_seconds);

  constexpr double kRateSeconds = 2;
  if (rate_frames_++ == 0) rate_start_ = taken;
  const double span = ToSeconds(taken - rate_start_);
  if (span >= kRateSeconds || (stats_.fps == 0 && span >= kRateSeconds / 4)) {
    stats_.fps = (rate_frames_ - 1) / span;
    rate_start_ = taken;
    rate_frames_ = 1;
  }
}

void CameraMonitor::Announce(bool state_changed, const ResultPtr& result,
                             const std::vector<Event>& events) {
  CameraStatus now;
  if (state_changed) {
    // A camera that flaps tells its story a few times, and then only the metrics do.
    constexpr int kAllowed = 3;
    now = status();
    const std::string line =
        fmt::format("{}{}{}", Name(now.state), now.reason.empty() ? "" : ": ", now.reason);
    if (now.state == CameraState::kDown || now.state == CameraState::kDegraded) {
      log_.Warn(line, kAllowed);
    } else {
      log_.Info(line, kAllowed);
    }
  }
  for (const CameraListener& listener : audience_->listeners) {
    if (state_changed && listener.on_status) listener.on_status(now);
    if (result && listener.on_result) listener.on_result(result);
    if (!listener.on_event) continue;
    for (const Event& event : events) listener.on_event(event);
  }
}

void CameraMonitor::SetFrozen(bool frozen) {
  const std::lock_guard lock(mutex_);
  status_.frozen = frozen;
}

int64_t CameraMonitor::CountReceived(int64_t frames) {
  const std::lock_guard lock(mutex_);
  return stats_.frames_received += frames;
}

void CameraMonitor::CountDropped(DropReason reason, int64_t frames) {
  const std::lock_guard lock(mutex_);
  stats_.frames_dropped[reason] += frames;
}

void CameraMonitor::CountReconnect(ReconnectReason reason) {
  const std::lock_guard lock(mutex_);
  ++stats_.reconnects[reason];
}

void CameraMonitor::CountWarning(const std::string& warning) {
  log_.Warn(warning, 1);
  const std::lock_guard lock(mutex_);
  ++stats_.source_warnings;
}

}  // namespace rankmask
