#include <gtest/gtest.h>

#include <cmath>

#include <opencv2/imgproc.hpp>

#include "solvers/solver.h"

namespace rankmask {
namespace {

// The rivals' own model: a mean, a subspace of rank 2, noise, and a compact object that moves.
class Rival : public testing::TestWithParam<std::string> {
 protected:
  static constexpr double kFps = 10;

  cv::Mat Pattern() {
    cv::Mat coarse(12, 16, CV_32F);
    random_.fill(coarse, cv::RNG::UNIFORM, -1, 1);
    cv::resize(coarse, coarse, size_);
    return coarse;
  }

  void Start() {
    options_.method = GetParam();
    solver_ = MakeSolver(options_, size_).value();
  }

  // Returns the mean overlap of the masks with the box. `ripple` gives the subspace's amplitude.
  double Play(double duration, const std::function<double()>& ripple,
              const std::function<cv::Rect()>& box) {
    double overlap = 0;
    const auto frames = static_cast<int>(duration * kFps);
    for (int i = 0; i < frames; ++i, seconds_ += 1 / kFps) {
      cv::Mat luma(size_, CV_32F);
      random_.fill(luma, cv::RNG::NORMAL, 0, 1.5);
      const cv::Mat waves =
          ripple() * (std::sin(5 * seconds_) * first_ + std::cos(3 * seconds_) * second_);
      luma += mean_;
      luma.rowRange(0, 24) += waves.rowRange(0, 24);
      luma(box()) = 255;
      luma.convertTo(luma, CV_8U);
      last_ = solver_->Step({luma, {}, {}}, seconds_, mask_);
      changes_ += last_.scene_changed ? 1 : 0;
      const int inside = box().empty() ? 0 : cv::countNonZero(mask_.ToImage()(box()));
      overlap += inside / std::max<double>(mask_.Count() + box().area() - inside, 1);
    }
    return overlap / frames;
  }

  cv::RNG random_{1};
  const cv::Size size_{96, 72};
  cv::Mat mean_ = 110 + 40 * Pattern();
  const cv::Mat first_ = Pattern();
  const cv::Mat second_ = Pattern();
  const std::function<cv::Rect()> nothing_ = [] { return cv::Rect(); };
  const std::function<double()> calm_ = [] { return 0; };

  SolverOptions options_;
  std::unique_ptr<Solver> solver_;
  double seconds_ = 0;
  BitMask mask_;
  StepSummary last_;
  int changes_ = 0;
};

TEST_P(Rival, TracksASubspaceThatAppearsAfterTrainingWhereRankZeroFails) {
  const auto overlap_at_rank = [&](int rank) {
    options_.max_rank = rank;
    Start();
    Play(3, calm_, nothing_);
    const auto swelling = [&, start = seconds_] { return std::min(3 * (seconds_ - start), 60.0); };
    Play(25, swelling, nothing_);
    return Play(3, swelling,
                [&] { return cv::Rect(static_cast<int>(20 * seconds_) % 80, 30, 14, 20); });
  };
  EXPECT_GT(overlap_at_rank(4), 0.9);
  EXPECT_LT(overlap_at_rank(0), 0.6);
}

TEST_P(Rival, HoldsAStoppedObjectForTheHoldTime) {
  options_.hold_seconds = 4;
  Start();
  const auto stopped = [] { return cv::Rect(40, 30, 14, 20); };
  Play(3, calm_, nothing_);
  EXPECT_GT(Play(3.5, calm_, stopped), 0.9);
  Play(1.5, calm_, stopped);
  EXPECT_EQ(mask_.Count(), 0);
}

TEST_P(Rival, SkipsBlankFramesAndRestartsOnceInANewScene) {
  Start();
  Play(3, calm_, nothing_);
  const std::string before = solver_->SaveModel();
  Play(2, calm_, [&] { return cv::Rect({}, size_); });
  EXPECT_EQ(last_.state, ModelState::kDegraded);
  EXPECT_EQ(mask_.Count(), 0);
  EXPECT_EQ(solver_->SaveModel(), before);

  mean_ = 120 + 150 * Pattern();
  Play(4, calm_, nothing_);
  EXPECT_EQ(changes_, 1);
  EXPECT_EQ(last_.state, ModelState::kTracking);
  EXPECT_EQ(mask_.Count(), 0);
}

TEST_P(Rival, RefusesModelsOfAnotherMethodOrLayoutOrWithBadNumbers) {
  Start();
  Play(
      3, [] { return 10; }, nothing_);
  const std::string bytes = solver_->SaveModel();
  const auto load_with = [&](size_t place, const std::string& patch) {
    return solver_->LoadModel(std::string(bytes).replace(place, patch.size(), patch)).code();
  };
  EXPECT_EQ(load_with(0, "x"), absl::StatusCode::kFailedPrecondition);
  EXPECT_EQ(load_with(16, "\x7f"), absl::StatusCode::kUnimplemented);
  EXPECT_EQ(load_with(bytes.size() - 4, "\xff\xff\xff\xff"), absl::StatusCode::kDataLoss);
  EXPECT_EQ(load_with(0, ""), absl::StatusCode::kOk);
}

INSTANTIATE_TEST_SUITE_P(Both, Rival, testing::Values("gosus", "mod-reprocs"));

}  // namespace
}  // namespace rankmask
