#include "services/fleet/hub.h"

#include <fmt/format.h>

#include "services/config/config_file.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

bool Covers(const std::set<std::string>& names, const std::string& name) {
  return names.empty() || names.contains(name);
}

}  // namespace

absl::StatusOr<FeedPtr> Hub::Find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(CheckExists(name));
  return feeds_.at(name);
}

std::vector<FeedPtr> Hub::All() const {
  const std::lock_guard lock(mutex_);
  return Chosen({});
}

void Hub::Add(const FeedPtr& feed) {
  const std::lock_guard lock(mutex_);
  feeds_[feed->name()] = feed;
  for (const auto& [watcher, names] : watchers_) {
    if (Covers(names, feed->name())) feed->Join(*watcher);
  }
}

void Hub::Remove(const FeedPtr& feed) {
  const std::lock_guard lock(mutex_);
  feeds_.erase(feed->name());
  for (const auto& [watcher, names] : watchers_) {
    if (!Covers(names, feed->name())) continue;
    feed->Leave(*watcher);
    watcher->OnRemoved(feed->name());
    if (!names.empty() && Chosen(names).empty()) {
      watcher->End(absl::NotFoundError(fmt::format("camera {} was removed", feed->name())));
    }
  }
}

absl::Status Hub::Watch(Watcher& watcher, const std::set<std::string>& names) {
  const std::lock_guard lock(mutex_);
  if (std::ssize(watchers_) >= max_watchers_) {
    return absl::ResourceExhaustedError(
        fmt::format("too many subscribers; server.max_subscribers is {}", max_watchers_));
  }
  for (const std::string& name : names) RETURN_IF_ERROR(CheckExists(name));
  watchers_[&watcher] = names;
  for (const FeedPtr& feed : Chosen(names)) feed->Join(watcher);
  watcher.OnHeartbeat();
  return absl::OkStatus();
}

void Hub::Unwatch(Watcher& watcher) {
  const std::lock_guard lock(mutex_);
  const auto entry = watchers_.extract(&watcher);
  if (entry.empty()) return;
  for (const FeedPtr& feed : Chosen(entry.mapped())) feed->Leave(watcher);
}

void Hub::Heartbeat() {
  const std::lock_guard lock(mutex_);
  for (const auto& entry : watchers_) entry.first->OnHeartbeat();
}

void Hub::EndAll(const absl::Status& status) {
  const std::lock_guard lock(mutex_);
  for (const auto& entry : watchers_) entry.first->End(status);
}

void Hub::SetPlacement(Placement placement) {
  std::unique_lock lock(mutex_);
  const bool moves = placement.addresses() != placement_->addresses();
  placement_ = std::make_shared<Placement>(std::move(placement));
  lock.unlock();
  if (moves) EndAll(absl::UnavailableError("the replicas changed; call again"));
}

std::shared_ptr<const Placement> Hub::placement() const {
  const std::lock_guard lock(mutex_);
  return placement_;
}

void Hub::set_max_watchers(int count) {
  const std::lock_guard lock(mutex_);
  max_watchers_ = count;
}

int Hub::watchers() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(watchers_.size());
}

absl::Status Hub::CheckExists(const std::string& name) const {
  RETURN_IF_ERROR(CheckCameraName(name));
  RETURN_IF_ERROR(placement_->CheckHere(name));
  if (feeds_.contains(name)) return absl::OkStatus();
  if (placement_->owners().contains(name)) {
    return absl::UnavailableError("camera " + name + " has not started on its replica");
  }
  return absl::NotFoundError("there is no camera named " + name);
}

std::vector<FeedPtr> Hub::Chosen(const std::set<std::string>& names) const {
  std::vector<FeedPtr> chosen;
  for (const auto& [name, feed] : feeds_) {
    if (Covers(names, name)) chosen.push_back(feed);
  }
  return chosen;
}

}  // namespace rankmask
