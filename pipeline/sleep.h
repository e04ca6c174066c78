#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "pipeline/frame.h"

namespace rankmask {

// False if a stop request cut the sleep short.
inline bool SleepUntil(SteadyClock::time_point deadline, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, deadline, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace rankmask
