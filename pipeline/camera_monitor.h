#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "pipeline/camera.h"
#include "pipeline/camera_log.h"

namespace rankmask {

// A camera's public face: its state, counters and latest result, its log, and its listeners, who
// hear of each change in order. Thread-safe.
class CameraMonitor {
 public:
  explicit CameraMonitor(const std::string& name);

  CameraStatus status() const;
  CameraStats stats() const;
  ResultPtr Latest() const;
  Subscription Subscribe(CameraListener listener);

  // `taken` is when a worker took the result's frame.
  void Publish(const ResultPtr& result, SteadyClock::time_point taken);
  // Frames have stopped: `state` is connecting or down.
  void PublishOutage(CameraState state, const std::string& reason, std::vector<Event> ended_motion);

  void SetFrozen(bool frozen);
  // Gives the last of these frames' sequence numbers.
  int64_t CountReceived(int64_t frames);
  void CountDropped(DropReason reason, int64_t frames);
  void CountReconnect(ReconnectReason reason);
  void CountWarning(const std::string& warning);

 private:
  // Shared with the subscriptions, which may outlive the camera.
  struct Audience {
    std::mutex mutex;  // Held through each round of calls, and taken before mutex_.
    std::list<CameraListener> listeners;
  };

  // These need mutex_. ChangeState says whether anything changed.
  bool ChangeState(CameraState state, const std::string& reason);
  void Apply(const std::vector<Event>& events);
  void Measure(const Result& result, SteadyClock::time_point taken);

  // Needs the audience's mutex, and not mutex_.
  void Announce(bool state_changed, const ResultPtr& result, const std::vector<Event>& events);

  CameraLog log_;
  std::shared_ptr<Audience> audience_ = std::make_shared<Audience>();
  mutable std::mutex mutex_;
  CameraStatus status_;
  CameraStats stats_;
  ResultPtr latest_;
  Event last_frame_;
  bool announced_down_ = false;
  SteadyClock::time_point rate_start_;
  int rate_frames_ = 0;
};

}  // namespace rankmask
