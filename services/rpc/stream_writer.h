#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "services/rpc/streams.h"

namespace rankmask {

// The part that all streams share. gRPC allows one write at a time and exactly one Finish, so both
// happen only in Step, and `busy_` allows one Step or write at a time.
template <typename Reactor, typename Response>
class StreamWriter : public Reactor, public Watcher {
 public:
  // What is waiting, and may be sent, goes out first.
  void End(absl::Status status) override {
    Change([&] {
      if (!end_) end_ = std::move(status);
    });
  }

  void OnWriteDone(bool ok) override {
    Change([&] {
      busy_ = false;
      broken_ = broken_ || !ok;
    });
  }

  void OnCancel() override {
    Change([&] { broken_ = true; });
  }

  void OnDone() override {
    context_.hub.Unwatch(*this);
    delete this;
  }

 protected:
  explicit StreamWriter(const StreamContext& context)
      : context_(context), work_(&context.quick_work) {}

  // Both are called under the lock, which TakeNext may release once it has taken what it needs.
  virtual bool HasNext() const = 0;
  virtual void TakeNext(std::unique_lock<std::mutex>& lock, Response& response) = 0;

  template <typename Request>
  void Watch(const Request& request, bool pictures) {
    const auto& names = request.cameras();
    if (pictures) Change([&] { work_ = &context_.picture_work; });
    absl::Status status;
    if (names.empty() && !request.this_replica()) status = context_.hub.placement()->CheckAllHere();
    if (status.ok()) status = context_.hub.Watch(*this, {names.begin(), names.end()});
    if (!status.ok()) End(status);
  }

  // Runs `change` under the lock, and then sees to whatever it has made possible.
  template <typename Function>
  void Change(Function change) {
    std::unique_lock lock(mutex_);
    change();
    if (busy_ || !(broken_ || end_ || HasNext())) return;
    busy_ = true;
    Workers* work = work_;
    lock.unlock();
    work->Post([this] { Step(); });
  }

  // Needs the lock. Nothing may be queued once this holds, or the end might never come.
  bool ending() const { return broken_ || end_; }

 private:
  void Step() {
    std::unique_lock lock(mutex_);
    if (broken_ || !HasNext()) {
      const grpc::Status status = ToGrpc(end_.value_or(absl::CancelledError()));
      lock.unlock();
      this->Finish(status);  // `busy_` stays set, so no Step follows.
      return;
    }
    TakeNext(lock, response_);
    if (lock.owns_lock()) lock.unlock();
    this->StartWrite(&response_);
  }

  const StreamContext context_;
  std::mutex mutex_;
  Workers* work_;
  bool busy_ = false;
  bool broken_ = false;
  std::optional<absl::Status> end_;
  Response response_;
};

}  // namespace rankmask
