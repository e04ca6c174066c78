#include "solvers/worker_pool.h"

#include <chrono>

namespace rankmask {

struct WorkerPool::Loop {
  int count;
  absl::FunctionRef<void(int)> body;
  std::atomic<int> next = 0;
  std::atomic<int> helpers = 0;

  void Work() {
    for (int index = next++; index < count; index = next++) body(index);
  }
};

WorkerPool::WorkerPool(int threads) {
  for (int i = 1; i < threads; ++i) helpers_.emplace_back([this] { Help(); });
}

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void WorkerPool::ParallelFor(int count, absl::FunctionRef<void(int)> body) {
  Loop loop{count, body};
  bool shared = false;
  if (count > 1 && !helpers_.empty()) {
    const std::lock_guard lock(mutex_);
    shared = loop_ == nullptr;
    if (shared) {
      loop_ = &loop;
      ++generation_;
    }
  }
  if (shared) wake_.notify_all();
  loop.Work();
  if (!shared) return;
  {
    const std::lock_guard lock(mutex_);
    loop_ = nullptr;
  }
  while (loop.helpers != 0) std::this_thread::yield();
}

void WorkerPool::Help() {
  // The loops of one frame follow each other closely, and waking a thread takes about this long.
  constexpr std::chrono::microseconds kLinger(50);
  unsigned seen = 0;
  while (true) {
    const auto deadline = std::chrono::steady_clock::now() + kLinger;
    while (generation_ == seen && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::yield();
    }
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return stopping_ || generation_ != seen; });
    if (stopping_) return;
    seen = generation_;
    Loop* loop = loop_;
    if (loop == nullptr) continue;
    ++loop->helpers;
    lock.unlock();
    loop->Work();
    --loop->helpers;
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
