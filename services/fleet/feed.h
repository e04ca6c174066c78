#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "pipeline/camera.h"
#include "services/fleet/shared_result.h"

namespace rankmask {

// Follows cameras. Calls come under a lock, on threads that cameras share, so they must be quick
// and must not call the feed or the hub.
class Watcher {
 public:
  virtual ~Watcher() = default;

  // A watcher gets either results or events.
  virtual bool wants_results() const = 0;
  // `lost` counts the frames that the camera dropped just before this one. Returns how many results
  // the watcher gave up to make room.
  virtual int OnResult(const std::string& /*camera*/, const SharedResultPtr&, int64_t /*lost*/) {
    return 0;
  }
  // Includes the camera going up and down. `initial` ones tell how things stand on joining.
  virtual void OnEvent(const std::string& camera, const Event& event, bool initial) = 0;
  virtual void OnRemoved(const std::string& camera) = 0;
  virtual void OnHeartbeat() {}
  // The stream must end, with this status.
  virtual void End(absl::Status status) = 0;
};

// A camera and its watchers. Thread-safe.
class Feed {
 public:
  explicit Feed(std::unique_ptr<Camera> camera);

  Camera& camera() const { return *camera_; }
  const std::string& name() const { return camera_->name(); }
  // Unavailable, with the reason, unless the camera is up.
  absl::StatusOr<SharedResultPtr> Latest() const;
  int subscribers() const;
  int64_t results_dropped() const { return results_dropped_; }
  // The last few, oldest first, for a reader that was not watching.
  std::vector<Event> RecentEvents() const;

  // The watcher hears how things stand and then every change, with no gap between.
  void Join(Watcher& watcher);
  // No call follows.
  void Leave(Watcher& watcher);

 private:
  void OnResult(const ResultPtr& result);
  void OnEvent(const Event& event);
  void OnStatus(const CameraStatus& status);
  void Tell(const Event& event);

  std::unique_ptr<Camera> camera_;
  mutable std::mutex mutex_;
  std::set<Watcher*> watchers_;
  SharedResultPtr latest_;
  Event presence_;             // The last "camera up" or "camera down".
  std::vector<Event> motion_;  // The starts that have not ended.
  std::deque<Event> recent_;
  int64_t last_sequence_ = 0;
  int64_t losses_reported_ = 0;
  std::atomic<int64_t> results_dropped_ = 0;
  Subscription subscription_;  // Last, so that it ends first.
};

using FeedPtr = std::shared_ptr<Feed>;

// Frames that a camera wanted and lost; those that max_fps left out do not count.
int64_t FramesLost(const CameraStats& stats);

}  // namespace rankmask
