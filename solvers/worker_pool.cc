#include "solvers/worker_pool.h"

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace rankmask {

WorkerPool::WorkerPool(int threads) : shares_(std::max(threads, 1)) {
  for (int i = 1; i < threads; ++i) helpers_.emplace_back([this, i] { Help(i); });
}

WorkerPool::~WorkerPool() {
  stopping_ = true;
  WakeHelpers();
  for (std::thread& helper : helpers_) helper.join();
}

void WorkerPool::ParallelFor(int count, absl::FunctionRef<void(int)> body) {
  if (count <= 1 || helpers_.empty() || taken_.exchange(true)) {
    for (int index = 0; index < count; ++index) body(index);
    return;
  }
  int begin = 0;
  for (int i = 0; i < threads(); ++i) {
    shares_[i].next = begin;
    begin = shares_[i].end = static_cast<int>(int64_t{count} * (i + 1) / threads());
  }
  body_ = &body;
  WakeHelpers();
  Work(0, body);
  body_ = nullptr;
  while (helping_ != 0) std::this_thread::yield();
  taken_ = false;
}

void WorkerPool::Work(int first_share, absl::FunctionRef<void(int)> body) {
  for (int i = 0; i < threads(); ++i) {
    Share& share = shares_[(first_share + i) % threads()];
    while (share.next < share.end) {
      if (const int index = share.next++; index < share.end) body(index);
    }
  }
}

void WorkerPool::WakeHelpers() {
  {
    const std::lock_guard lock(mutex_);
    ++loops_;
  }
  wake_.notify_all();
}

void WorkerPool::AwaitLoopAfter(unsigned seen) {
  // The loops of one frame follow each other within this, and waking a thread takes half as long.
  constexpr std::chrono::microseconds kLinger(150);
  const auto deadline = std::chrono::steady_clock::now() + kLinger;
  while (std::chrono::steady_clock::now() < deadline) {
    if (loops_ != seen) return;
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  wake_.wait(lock, [&] { return loops_ != seen; });
}

void WorkerPool::Help(int share) {
  for (unsigned seen = 0; !stopping_;) {
    AwaitLoopAfter(seen);
    seen = loops_;
    // Counted first, so that the caller cannot leave between the test and the work.
    ++helping_;
    if (const auto* body = body_.load()) Work(share, *body);
    --helping_;
  }
}

void ParallelFor(WorkerPool* pool, int count, absl::FunctionRef<void(int)> body) {
  if (pool != nullptr) {
    pool->ParallelFor(count, body);
    return;
  }
  for (int index = 0; index < count; ++index) body(index);
}

}  // namespace rankmask
