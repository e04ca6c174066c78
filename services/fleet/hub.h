#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "services/fleet/feed.h"
#include "services/replicas/placement.h"

namespace rankmask {

// The running cameras by name, and who watches which. Thread-safe, and no call waits for a frame.
class Hub {
 public:
  absl::StatusOr<FeedPtr> Find(const std::string& name) const;
  // Sorted by name.
  std::vector<FeedPtr> All() const;

  void Add(const FeedPtr& feed);
  void Remove(const FeedPtr& feed);

  // No names means every camera, now and later. The first heartbeat follows the initial events.
  absl::Status Watch(Watcher& watcher, const std::set<std::string>& names);
  // No call follows.
  void Unwatch(Watcher& watcher);
  void Heartbeat();
  void EndAll(const absl::Status& status);

  // A change of replicas ends every stream, so that clients look for their cameras again.
  void SetPlacement(Placement placement);
  std::shared_ptr<const Placement> placement() const;

  void set_max_watchers(int count);
  int watchers() const;

 private:
  absl::Status CheckExists(const std::string& name) const;
  std::vector<FeedPtr> Chosen(const std::set<std::string>& names) const;

  mutable std::mutex mutex_;
  std::map<std::string, FeedPtr> feeds_;
  std::map<Watcher*, std::set<std::string>> watchers_;
  int max_watchers_ = 0;
  std::shared_ptr<const Placement> placement_ = std::make_shared<Placement>();
};

}  // namespace rankmask
