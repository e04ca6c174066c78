#pragma once

#include <chrono>
#include <thread>

namespace rankmask {

// False if the condition still fails at the deadline, which allows for a heavily loaded machine.
template <typename Condition>
[[nodiscard]] bool WaitFor(Condition holds, std::chrono::seconds limit = std::chrono::seconds(60)) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace rankmask
