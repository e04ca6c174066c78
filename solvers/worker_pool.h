#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace rankmask {

// Threads that help whoever calls ParallelFor. Many solvers may share one pool: a caller always
// works on its own loop, and goes on alone while the helpers are busy with another's.
class WorkerPool {
 public:
  // `threads` counts the caller, so 1 starts none.
  explicit WorkerPool(int threads);
  ~WorkerPool();

  int threads() const { return static_cast<int>(shares_.size()); }

  // Calls body(i) once for each i in [0, count) and returns when all have ended. Never allocates.
  void ParallelFor(int count, absl::FunctionRef<void(int)> body);

 private:
  // A thread starts on the same part of every loop, so that a row of tiles stays in one core's
  // cache from step to step. When its own part is done, it helps with the others.
  struct alignas(64) Share {
    std::atomic<int> next = 0;
    int end = 0;
  };

  void Work(int first_share, absl::FunctionRef<void(int)> body);
  void Help(int share);
  void WakeHelpers();
  void AwaitLoopAfter(unsigned seen);

  std::vector<Share> shares_;
  std::atomic<bool> taken_ = false;
  std::atomic<const absl::FunctionRef<void(int)>*> body_ = nullptr;  // While help is welcome.
  std::atomic<int> helping_ = 0;
  std::atomic<unsigned> loops_ = 0;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::thread> helpers_;
};

// Runs the loop on the calling thread if `pool` is null.
void ParallelFor(WorkerPool* pool, int count, absl::FunctionRef<void(int)> body);

}  // namespace rankmask
