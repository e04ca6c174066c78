// The default solver on generated scenes, without a codec in the way.

#include <gtest/gtest.h>

#include <functional>

#include "tests/solvers/yard.h"

namespace rankmask {
namespace {

const cv::Size kSize(240, 180);

class TiledSolver : public testing::Test {
 protected:
  using Painter = std::function<void(Canvas&, double seconds)>;

  void Restart(const SolverOptions& options = {}) {
    solver_ = MakeSolver(options, kSize).value();
    seconds_ = 0;
  }

  // Plays up to that time, and returns the mean match of the masks with the walker.
  double PlayUntil(double end, const Painter& paint, double fps = 10) {
    double match = 0;
    int frames = 0;
    for (; seconds_ < end; seconds_ += 1 / fps, ++frames) {
      Canvas canvas = yard_.Clone();
      paint(canvas, seconds_);
      summary_ = solver_->Step(canvas.Shoot(random_), seconds_, mask_);
      scene_changes_ += summary_.scene_changed ? 1 : 0;
      most_foreground_ = std::max(most_foreground_, summary_.foreground_ratio);
      match += Match(mask_, Walker(kSize, seconds_));
    }
    return match / frames;
  }

  static void Nothing(Canvas&, double) {}
  static void Walk(Canvas& canvas, double seconds) { canvas.Paint(Walker(kSize, seconds)); }
  static Painter Stand(cv::Rect box) {
    return [box](Canvas& canvas, double) { canvas.Paint(box); };
  }

  const Canvas yard_ = Yard(kSize);
  std::unique_ptr<Solver> solver_ = MakeSolver({}, kSize).value();
  cv::RNG random_{11};
  double seconds_ = 0;
  BitMask mask_;
  StepSummary summary_;
  int scene_changes_ = 0;
  double most_foreground_ = 0;
};

TEST_F(TiledSolver, SeesThroughRipplesThatDefeatRankZero) {
  // Two crossing waves are of rank 2. The walker is fainter than their crests, and has no colour.
  const Painter ripples = [](Canvas& canvas, double seconds) {
    for (int y = 70; y < kSize.height; ++y) {
      for (int x = 0; x < kSize.width; ++x) {
        canvas.y.at<float>(y, x) +=
            static_cast<float>(30 * std::sin(0.7 * x + 0.4 * y) * std::sin(4 * seconds) +
                               30 * std::sin(0.3 * x - 0.8 * y) * std::cos(2.7 * seconds));
      }
    }
    if (seconds > 30)
      canvas.y(Walker(kSize, seconds)) += 50 + 12 * Texture(Walker(kSize, 0).size(), 1, 9);
  };
  PlayUntil(30, ripples);
  EXPECT_GT(PlayUntil(36, ripples), 0.8);
  EXPECT_NEAR(cv::mean(solver_->RankMap().rowRange(5, 11))[0], 2, 0.5);
  EXPECT_EQ(cv::countNonZero(solver_->RankMap().rowRange(0, 3)), 0);

  SolverOptions rank_zero;
  rank_zero.max_rank = 0;
  Restart(rank_zero);
  PlayUntil(30, ripples);
  EXPECT_LT(PlayUntil(36, ripples), 0.3);
}

TEST_F(TiledSolver, AStillSceneStaysAtRankZero) {
  PlayUntil(20, Nothing);
  EXPECT_EQ(summary_.mean_rank, 0);
  EXPECT_EQ(most_foreground_, 0);
}

TEST_F(TiledSolver, OutlinesToThePixel) {
  PlayUntil(3, Nothing);
  const cv::Rect odd(51, 41, 33, 27);
  PlayUntil(3.5, [&](Canvas& canvas, double) { canvas.y(odd) = 250; });
  EXPECT_GT(Match(mask_, odd), 0.99);
}

TEST_F(TiledSolver, SensitivityDecidesOnAFaintObject) {
  const cv::Rect box(60, 60, 24, 24);
  for (const double sensitivity : {0.1, 0.9}) {
    SolverOptions options;
    options.sensitivity = sensitivity;
    Restart(options);
    PlayUntil(5, Nothing);
    PlayUntil(5.2, [&](Canvas& canvas, double) { canvas.v({box.tl() / 2, box.size() / 2}) += 12; });
    EXPECT_EQ(Match(mask_, box) > 0.7, sensitivity > 0.5) << sensitivity;
  }
}

TEST_F(TiledSolver, ALowerSmallestObjectFindsASpeck) {
  const cv::Rect speck(60, 60, 6, 6);
  for (const double percent : {SolverOptions{}.smallest_object_percent, 0.0}) {
    SolverOptions options;
    options.smallest_object_percent = percent;
    Restart(options);
    PlayUntil(3, Nothing);
    PlayUntil(3.2, Stand(speck));
    EXPECT_EQ(Match(mask_, speck) > 0.7, percent == 0) << percent;
  }
}

TEST_F(TiledSolver, HoldsAStoppedObjectForTheSameSecondsAtAnyFrameRate) {
  const cv::Rect box(100, 60, 30, 40);
  for (const double fps : {1, 5, 30}) {
    SolverOptions options;
    options.hold_seconds = 10;
    Restart(options);
    PlayUntil(5, Nothing, fps);
    PlayUntil(13.5, Stand(box), fps);
    EXPECT_GT(Match(mask_, box), 0.9) << fps;
    PlayUntil(18, Stand(box), fps);
    EXPECT_EQ(mask_.Count(), 0) << fps;
    PlayUntil(24, Nothing, fps);
    EXPECT_EQ(mask_.Count(), 0) << "its ghost, at " << fps;
  }
}

TEST_F(TiledSolver, CanHoldForEver) {
  SolverOptions options;
  ASSERT_TRUE(ApplySetting(SolverSettings(), "hold_seconds", "never", options).ok());
  Restart(options);
  const cv::Rect box(100, 60, 30, 40);
  PlayUntil(5, Nothing);
  PlayUntil(900, Stand(box), 0.5);
  EXPECT_GT(Match(mask_, box), 0.9);
}

TEST_F(TiledSolver, StartsOnABusyScene) {
  const Painter crowd = [](Canvas& canvas, double seconds) {
    for (int i = 0; i < 4; ++i) {
      if (seconds < 2)
        canvas.Paint(Walker(kSize, seconds + i) - cv::Point(0, 25 * i + 30), {220, 90, 90});
    }
    Walk(canvas, seconds);
  };
  PlayUntil(3, crowd);
  EXPECT_GT(PlayUntil(5, crowd), 0.9);
}

TEST_F(TiledSolver, FollowsALampWithoutRestarting) {
  cv::Mat lamp(kSize, CV_32F, cv::Scalar(0.6));
  cv::circle(lamp, {160, 80}, 60, 1.3, cv::FILLED);
  cv::GaussianBlur(lamp, lamp, {}, 20);
  PlayUntil(5, Walk);
  EXPECT_GT(PlayUntil(8,
                      [&](Canvas& canvas, double seconds) {
                        Walk(canvas, seconds);
                        canvas.y = 16 + (canvas.y - 16).mul(lamp);
                      }),
            0.85);
  EXPECT_EQ(scene_changes_, 0);
}

TEST_F(TiledSolver, ReportsATurnedCameraOnceAndRelearns) {
  const Canvas elsewhere = Yard(kSize, 2);
  const Painter turned = [&](Canvas& canvas, double seconds) {
    canvas = elsewhere.Clone();
    Walk(canvas, seconds);
  };
  PlayUntil(5, Walk);
  PlayUntil(8, turned);
  EXPECT_EQ(scene_changes_, 1);
  EXPECT_LT(most_foreground_, 0.1);
  EXPECT_GT(PlayUntil(10, turned), 0.9);
}

TEST_F(TiledSolver, KeepsItsModelThroughAFlashAndBlankFrames) {
  PlayUntil(5, Walk);
  PlayUntil(5.2, [](Canvas& canvas, double) { canvas = Yard(kSize, 3); });
  PlayUntil(9, [](Canvas& canvas, double) { canvas.Paint({{}, kSize}, {128, 128, 128}); });
  EXPECT_EQ(summary_.state, ModelState::kDegraded);
  EXPECT_GT(PlayUntil(9.3, Walk), 0.9);
  EXPECT_EQ(scene_changes_, 0);
}

TEST_F(TiledSolver, WatchesTheWholePictureAgainAfterTheCameraIsBumped) {
  const Canvas wide = Yard({kSize.width + 10, kSize.height});
  const auto view = [&](int left, cv::Rect box) -> Painter {
    return [&wide, left, box](Canvas& canvas, double) {
      const cv::Rect chroma({left / 2, 0}, kSize / 2);
      canvas = Canvas{wide.y({{left, 0}, kSize}), wide.u(chroma), wide.v(chroma)}.Clone();
      canvas.Paint(box);
    };
  };
  PlayUntil(5, view(0, {}));
  PlayUntil(40, view(10, {}));
  EXPECT_EQ(most_foreground_, 0);
  const cv::Rect at_edge(kSize.width - 16, 60, 16, 40);
  PlayUntil(40.3, view(10, at_edge));
  EXPECT_GT(Match(mask_, at_edge), 0.85);
}

}  // namespace
}  // namespace rankmask
