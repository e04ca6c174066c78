#include "solvers/worker_pool.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace rankmask {
namespace {

TEST(WorkerPool, RunsEachIndexOnceForCallersThatShareIt) {
  WorkerPool pool(3);
  const auto call = [&pool] {
    for (int count = 0; count < 300; ++count) {
      std::vector<int> visits(count);
      pool.ParallelFor(count, [&](int index) { ++visits[index]; });
      ASSERT_EQ(std::count(visits.begin(), visits.end(), 1), count);
    }
  };
  const std::jthread first(call);
  const std::jthread second(call);
  call();
}

TEST(WorkerPool, HelpersTakePart) {
  WorkerPool pool(2);
  std::atomic<int> arrived = 0;
  // Neither call can end until both have begun.
  pool.ParallelFor(2, [&](int) {
    for (++arrived; arrived < 2;) std::this_thread::yield();
  });
  EXPECT_EQ(arrived, 2);
}

}  // namespace
}  // namespace rankmask
