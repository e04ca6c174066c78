#include "pipeline/workers.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <opencv2/core/utility.hpp>
#include <string>
#include <utility>

namespace rankmask {
namespace {

// The quota of one cgroup in cores, or zero. Version 2 has one file and version 1 has two.
int QuotaCores(const std::filesystem::path& group) {
  std::string quota_text;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota_text >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota_text;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  double quota = 0;
  if (!absl::SimpleAtod(quota_text, &quota) || quota <= 0 || period <= 0) return 0;
  return static_cast<int>(std::ceil(quota / period));
}

}  // namespace

int CgroupCores(const std::filesystem::path& membership, const std::filesystem::path& root) {
  int cores = 0;
  std::ifstream lines(membership);
  for (std::string line; std::getline(lines, line);) {
    // "0::/path" in version 2, and "4:cpu,cpuacct:/path" in version 1.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    // A parent's quota binds too, and a container may see its own group as the root.
    std::filesystem::path group = std::filesystem::path(fields[2]).relative_path();
    for (bool more = true; more; group = group.parent_path()) {
      const int quota = QuotaCores(root / fields[1] / group);
      if (quota > 0 && (cores == 0 || quota < cores)) cores = quota;
      more = !group.empty();
    }
  }
  return cores;
}

int AvailableCores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(std::thread::hardware_concurrency());
  const int quota = CgroupCores("/proc/self/cgroup", "/sys/fs/cgroup");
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
