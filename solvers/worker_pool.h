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

  int threads() const { return static_cast<int>(helpers_.size()) + 1; }

  // Calls body(i) once for each i in [0, count) and returns when all have ended. Never allocates.
  void ParallelFor(int count, absl::FunctionRef<void(int)> body);

 private:
  struct Loop;
  void Help();

  std::mutex mutex_;
  std::condition_variable wake_;
  Loop* loop_ = nullptr;
  std::atomic<unsigned> generation_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> helpers_;
};

// Runs the loop on the calling thread if `pool` is null.
void ParallelFor(WorkerPool* pool, int count, absl::FunctionRef<void(int)> body);

}  // namespace rankmask
