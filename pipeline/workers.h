#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "solvers/worker_pool.h"

namespace rankmask {

// The cores that this process may use: its affinity, capped by its cgroup's CPU quota.
int AvailableCores();

// The threads that all cameras share. Jobs run in the order posted and a camera posts one at a
// time, so under overload the cameras take turns. Must outlive its cameras.
class Workers {
 public:
  explicit Workers(int threads = AvailableCores());
  ~Workers();

  void Post(std::function<void()> job);
  // Runs the job on the calling thread, but only if a worker could have started on it at once.
  bool RunHereIfIdle(absl::FunctionRef<void()> job);
  // Spreads the tiles of one large frame.
  WorkerPool* tile_pool() { return &tile_pool_; }

 private:
  void Work();
  void Run(absl::FunctionRef<void()> job, std::unique_lock<std::mutex>& lock);

  WorkerPool tile_pool_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> jobs_;
  size_t running_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace rankmask
