// The parts that decide by the clock, driven here by made-up times.

#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "pipeline/camera_log.h"
#include "pipeline/gst/backlog_guard.h"
#include "pipeline/gst/watchdog.h"
#include "pipeline/rate_cap.h"
#include "pipeline/supervisor.h"
#include "pipeline/wait_budget.h"

namespace rankmask {
namespace {

SteadyClock::time_point At(double seconds) { return SteadyClock::time_point(FromSeconds(seconds)); }

TEST(WaitBudget, CoversAMomentButOnlyAShareOfLastingOverload) {
  WaitBudget budget;
  EXPECT_EQ(budget.Left(At(100)), WaitBudget::kMost);
  budget.SpendUntil(At(100.1));
  EXPECT_NEAR(ToSeconds(budget.Left(At(100.1))), 0.3, 1e-6);

  // A source that always waits as long as it may, with 20 ms of its own work for each frame.
  double now = 100.1;
  double waited = 0;
  for (int frame = 0; frame < 1000; ++frame, now += 0.02) {
    const double wait = ToSeconds(budget.Left(At(now)));
    waited += wait;
    budget.SpendUntil(At(now += wait));
  }
  EXPECT_NEAR(waited, 0.3 + 20.0 / WaitBudget::kEarnsOneIn, 0.01);
  EXPECT_EQ(budget.Left(At(1000)), WaitBudget::kMost);
}

TEST(Backoff, DoublesWithJitterUpToACapAndStartsAgainAfterHealth) {
  Backoff backoff(1, 8);
  std::set<double> capped;
  for (const double most : {1, 2, 4, 8, 8, 8, 8}) {
    const double wait = backoff.NextSeconds(Backoff::kHealthySeconds / 2);
    EXPECT_GE(wait, most / 2);
    EXPECT_LE(wait, most);
    if (most == 8) capped.insert(wait);
  }
  EXPECT_GT(capped.size(), 1);
  EXPECT_LE(backoff.NextSeconds(Backoff::kHealthySeconds), 1);
}

TEST(Watchdog, DataCountsOnlyUntilTheFirstFrame) {
  Watchdog watchdog(At(0), FromSeconds(8));
  const auto left = [&](double now) { return ToSeconds(watchdog.TimeLeft(At(now))); };
  EXPECT_EQ(left(8), 0);
  watchdog.NoteData(At(7));
  EXPECT_EQ(left(8), 7);
  watchdog.NoteData(At(63));
  EXPECT_EQ(left(64), 0);

  watchdog.BeginFrame();
  EXPECT_GT(left(200), 0);
  watchdog.EndFrame(At(200));
  watchdog.NoteData(At(207));
  EXPECT_EQ(left(208), 0);
}

TEST(BacklogGuard, ResumesOnlyAtAKeyframeThatIsOnTime) {
  using Verdict = BacklogGuard::Verdict;
  BacklogGuard guard;
  const auto pass = [&](double wait, bool keyframe) {
    guard.Enter(At(0));
    return guard.Leave(At(wait), keyframe);
  };
  EXPECT_EQ(pass(0, false), Verdict::kBeforeFirstKeyframe);
  EXPECT_EQ(pass(0, true), Verdict::kDecode);
  EXPECT_EQ(pass(0.4, false), Verdict::kDecode);
  EXPECT_EQ(pass(0.6, false), Verdict::kLate);
  EXPECT_EQ(pass(0.6, true), Verdict::kLate);
  EXPECT_EQ(pass(0, false), Verdict::kLate);
  EXPECT_EQ(pass(0, true), Verdict::kDecode);
}

TEST(RateCap, KeepsTheRateThroughJitterAndJumps) {
  cv::RNG random(3);
  for (const auto& [fps, cap] : {std::pair(25.0, 5.0), {25, 10}, {15, 15}, {30, 0.5}, {10, 20}}) {
    RateCap rate;
    int admitted = 0;
    for (const double origin : {1000.0, 0.0, 5000.0}) {
      for (int i = 0; i < 20 * fps; ++i) {
        const double jitter = random.uniform(-0.1, 0.1);
        admitted += static_cast<int>(rate.Admit(origin + (i + jitter) / fps, cap));
      }
    }
    EXPECT_NEAR(admitted, 60 * std::min(fps, cap), 3) << fps << " capped at " << cap;
  }
  RateCap fifth;
  for (int i = 0; i < 100; ++i) EXPECT_EQ(fifth.Admit(i / 25.0, 5), i % 5 == 0) << i;
}

TEST(CameraLog, ThreeHundredErrorsMakeOneLineAndACount) {
  CameraLog log("yard");
  EXPECT_EQ(log.Admit("bad frame", 1, At(1)), "camera yard: bad frame");
  for (int i = 1; i < 300; ++i) ASSERT_EQ(log.Admit("bad frame", 1, At(i)), std::nullopt);
  EXPECT_THAT(log.Admit("bad frame", 1, At(1000)).value(), testing::HasSubstr("299 repeated"));

  size_t lines = 1;
  for (int i = 0; i < 300; ++i) lines += log.Admit(std::to_string(i), 1, At(1001)) ? 1 : 0;
  EXPECT_EQ(lines, CameraLog::kMaxLines);
}

}  // namespace
}  // namespace rankmask
