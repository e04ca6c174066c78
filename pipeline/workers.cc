#include "pipeline/workers.h"

#include <sched.h>

#include <algorithm>
#include <utility>

#include <opencv2/core/utility.hpp>

#include "pipeline/cgroup.h"

namespace rankmask {

int AvailableCores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(std::thread::hardware_concurrency());
  const int quota = CgroupCores(CgroupFolders());
  return std::max(1, quota > 0 ? std::min(cores, quota) : cores);
}

Workers::Workers(int threads) : tile_pool_(threads) {
  // OpenCV would add a pool of its own, with a thread for each of the host's cores.
  cv::setNumThreads(0);
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

Workers::~Workers() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::Post(std::function<void()> job) {
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  wake_.notify_one();
}

bool Workers::RunHereIfIdle(absl::FunctionRef<void()> job) {
  std::unique_lock lock(mutex_);
  if (running_ + jobs_.size() >= threads_.size()) return false;
  Run(job, lock);
  return true;
}

void Workers::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    // Its captures are destroyed outside the lock.
    Run([&] { std::exchange(job, nullptr)(); }, lock);
  }
}

void Workers::Run(absl::FunctionRef<void()> job, std::unique_lock<std::mutex>& lock) {
  ++running_;
  lock.unlock();
  job();
  lock.lock();
  --running_;
}

}  // namespace rankmask
