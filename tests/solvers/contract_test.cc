// What every online solver promises, checked for each entry of the table.

#include <gtest/gtest.h>

#include "solvers/worker_pool.h"
#include "tests/solvers/yard.h"

namespace rankmask {
namespace {

constexpr double kFps = 10;

class SolverContract : public testing::TestWithParam<std::string> {
 protected:
  std::unique_ptr<Solver> Make(cv::Size size, WorkerPool* pool = nullptr) {
    options_.method = GetParam();
    return MakeSolver(options_, size, pool).value();
  }

  Picture Shoot(bool walker) {
    Canvas canvas = yard_.Clone();
    if (walker) canvas.Paint(Walker(size_, seconds_));
    return canvas.Shoot(random_);
  }

  StepSummary Play(Solver& solver, int frames, bool walker) {
    StepSummary summary;
    for (int i = 0; i < frames; ++i) {
      seconds_ += 1 / kFps;
      summary = solver.Step(Shoot(walker), seconds_, mask_);
    }
    return summary;
  }

  double WalkerMatch() const { return Match(mask_, Walker(size_, seconds_)); }

  const cv::Size size_{200, 150};
  const Canvas yard_ = Yard(size_);
  SolverOptions options_;
  cv::RNG random_{7};
  double seconds_ = 0;
  BitMask mask_;
};

TEST_P(SolverContract, FindsAWalkerAndLearnsTheBackground) {
  const auto solver = Make(size_);
  EXPECT_EQ(Play(*solver, 1, false).state, ModelState::kLearning);
  EXPECT_EQ(Play(*solver, 60, false).state, ModelState::kTracking);
  EXPECT_EQ(mask_.Count(), 0);
  const StepSummary summary = Play(*solver, 20, true);
  EXPECT_GT(WalkerMatch(), 0.7);
  EXPECT_NEAR(summary.foreground_ratio * size_.area(), mask_.Count(), 0.5);
  cv::Mat background;
  solver->Background().y.convertTo(background, CV_32F);
  EXPECT_LT(cv::norm(background, yard_.y, cv::NORM_L1) / size_.area(), 3);
  EXPECT_FALSE(solver->RankMap().empty());
}

TEST_P(SolverContract, GivesTheSameMasksOnAnyThreadsAndStrides) {
  WorkerPool pool(3);
  const auto alone = Make(size_);
  const auto shared = Make(size_, &pool);
  const auto padded = [](const cv::Mat& plane) {
    cv::Mat wide;
    cv::copyMakeBorder(plane, wide, 0, 0, 3, 10, cv::BORDER_CONSTANT, 255);
    return wide.colRange(3, 3 + plane.cols);
  };
  for (int i = 0; i < 60; ++i, seconds_ += 1 / kFps) {
    const Picture frame = Shoot(true);
    BitMask other;
    alone->Step(frame, seconds_, mask_);
    shared->Step({padded(frame.y), padded(frame.u), padded(frame.v)}, seconds_, other);
    ASSERT_EQ(mask_, other) << "frame " << i;
  }
  EXPECT_GT(mask_.Count(), 0);
  EXPECT_EQ(alone->SaveModel(), shared->SaveModel());
}

TEST_P(SolverContract, TakesAnySizeInGreyOrColourAndAnyTimestamps) {
  for (const cv::Size size : {cv::Size(1, 1), {2, 3}, {17, 15}, {65, 33}, {129, 16}, {3, 200}}) {
    const auto solver = Make(size);
    for (int i = 0; i < 40; ++i) {
      Picture frame = Picture::Allocate(size, i % 20 < 15);
      for (cv::Mat* plane : {&frame.y, &frame.u, &frame.v}) {
        if (!plane->empty()) random_.fill(*plane, cv::RNG::UNIFORM, i % 3 * 100, 256);
      }
      solver->Step(frame, i % 7 == 0 ? -1e9 : i % 5 == 0 ? 1e12 : std::floor(i / 2.0), mask_);
      ASSERT_EQ(mask_.size(), size);
      ASSERT_EQ(mask_.Count(), cv::countNonZero(mask_.ToImage()));
    }
    EXPECT_EQ(solver->Background().size(), size);
  }
}

TEST_P(SolverContract, HoldsAnObjectForTrueSecondsOnASlowCamera) {
  constexpr double kStepSeconds = 60;
  options_.hold_seconds = 10 * kStepSeconds;
  const auto solver = Make(size_);
  const auto play = [&](int frames, cv::Rect box) {
    Canvas canvas = yard_.Clone();
    canvas.Paint(box);
    for (int i = 0; i < frames; ++i) {
      solver->Step(canvas.Shoot(random_), seconds_ += kStepSeconds, mask_);
    }
  };
  play(30, {});
  EXPECT_EQ(mask_.Count(), 0);
  const cv::Rect parked(80, 90, 16, 24);
  play(5, parked);
  EXPECT_GT(Match(mask_, parked), 0.7);
  play(15, parked);
  EXPECT_EQ(mask_.Count(), 0);
}

TEST_P(SolverContract, NamesInCapitalsAreRefusedWithAStatus) {
  options_.method = GetParam();
  options_.surrogate = "Nuclear";
  EXPECT_TRUE(absl::IsInvalidArgument(MakeSolver(options_, size_).status()));
}

TEST_P(SolverContract, ASavedModelWorksFromItsFirstFrame) {
  const auto solver = Make(size_);
  EXPECT_EQ(solver->SaveModel(), "");
  Play(*solver, 60, false);
  const std::string bytes = solver->SaveModel();
  const auto next = Make(size_);
  ASSERT_TRUE(next->LoadModel(bytes).ok());
  EXPECT_EQ(next->SaveModel(), bytes);
  EXPECT_EQ(Play(*next, 1, true).state, ModelState::kTracking);
  EXPECT_GT(WalkerMatch(), 0.7);

  EXPECT_TRUE(absl::IsFailedPrecondition(Make({64, 64})->LoadModel(bytes)));
  const std::string before = next->SaveModel();
  EXPECT_TRUE(absl::IsDataLoss(next->LoadModel(bytes.substr(0, bytes.size() - 1))));
  EXPECT_EQ(next->SaveModel(), before);
}

TEST_P(SolverContract, AFrozenModelLearnsNothingAndResetForgets) {
  const auto solver = Make(size_);
  Play(*solver, 60, false);
  solver->Freeze(true);
  const cv::Mat before = solver->Background().y;
  Play(*solver, 30, true);
  EXPECT_GT(WalkerMatch(), 0.7);
  EXPECT_EQ(cv::norm(solver->Background().y, before), 0);
  solver->Reset();
  EXPECT_EQ(solver->SaveModel(), "");
  EXPECT_EQ(Play(*solver, 1, false).state, ModelState::kLearning);
}

TEST_P(SolverContract, ABackgroundPictureFindsWhatIsThereFromTheStart) {
  const auto solver = Make(size_);
  solver->SetBackground(Shoot(false));
  Play(*solver, 1, true);
  EXPECT_GT(WalkerMatch(), 0.7);
}

TEST_P(SolverContract, RetuningActsAtOnce) {
  const auto solver = Make(size_);
  Play(*solver, 60, false);
  const auto pixels_with = [&](const std::string& key, const std::string& value) {
    SolverOptions options = options_;
    EXPECT_TRUE(ApplySetting(SolverSettings(), key, value, options).ok());
    solver->Retune(options);
    Play(*solver, 1, true);
    return mask_.Count();
  };
  EXPECT_EQ(pixels_with("smallest_object_percent", "5"), 0);
  EXPECT_GT(pixels_with("smallest_object_percent", "0.5"), 0);
  EXPECT_EQ(pixels_with("ignore", "0,0.5 1,0.5 1,1 0,1"), 0);
}

INSTANTIATE_TEST_SUITE_P(All, SolverContract, testing::ValuesIn(SolverNames()),
                         [](const auto& entry) {
                           std::string name = entry.param;
                           std::erase(name, '-');
                           return name;
                         });

}  // namespace
}  // namespace rankmask
