#include "pipeline/engine.h"

#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "pipeline/demo_scene.h"
#include "pipeline/scaling.h"
#include "solvers/worker_pool.h"
#include "tests/support/clips.h"

namespace rankmask {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Feeds the demo scene to an engine.
class Player {
 public:
  explicit Player(cv::Size size = {320, 180}) : scene_(size) {}

  ResultPtr Play(Engine& engine, int frames) {
    ResultPtr result;
    for (int i = 0; i < frames; ++i) {
      Frame frame;
      frame.seconds = static_cast<double>(played_) / DemoScene::kFps;
      frame.sequence = ++played_;
      frame.picture = scene_.Render(frame.seconds);
      result = engine.Process(frame).value();
    }
    return result;
  }

  double Score(const ResultPtr& result) const {
    return Overlap(result->mask.ToImage(), scene_.TrueMask(result->frame.seconds));
  }

  void Skip(int frames) { played_ += frames; }

 private:
  DemoScene scene_;
  int64_t played_ = 0;
};

TEST(Engine, FindsTheDemosObjectsWithTheirBoxes) {
  Player player;
  const ResultPtr result = player.Play(*Engine::Create({}).value(), 100);
  EXPECT_GT(player.Score(result), 0.7);
  EXPECT_EQ(result->state, CameraState::kTracking);
  EXPECT_TRUE(result->motion);
  int64_t area = 0;
  for (const Component& component : result->Boxes()) {
    EXPECT_LE(component.area, result->Boxes().front().area);
    area += component.area;
  }
  EXPECT_EQ(area, result->mask.Count());
}

TEST(Engine, MasksDoNotDependOnThreads) {
  WorkerPool pool(3);
  const auto play = [](WorkerPool* threads) {
    return Player({1280, 720}).Play(*Engine::Create({}, threads).value(), 70)->mask;
  };
  const BitMask alone = play(nullptr);
  EXPECT_GT(alone.Count(), 0);
  EXPECT_TRUE(alone == play(&pool));
}

TEST(Engine, ACappedSizeStillGivesSourceCoordinates) {
  CameraOptions options;
  options.max_width = 250;
  const auto engine = Engine::Create(options).value();
  Player player({640, 360});
  const ResultPtr result = player.Play(*engine, 100);
  EXPECT_EQ(engine->Background().size(), cv::Size(250, 141));
  ASSERT_EQ(result->mask.size(), cv::Size(640, 360));
  EXPECT_GT(player.Score(result), 0.7);
}

TEST(Engine, OnlyChangesThatNeedItRestartTheModel) {
  CameraOptions options;
  const auto engine = Engine::Create(options).value();
  Player player;
  player.Play(*engine, 90);
  const auto epoch_after_update = [&] {
    EXPECT_TRUE(engine->Update(options).ok());
    return player.Play(*engine, 1)->epoch;
  };
  options.max_width = 1000;
  options.solver.ignore = {{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  EXPECT_EQ(epoch_after_update(), 1);
  EXPECT_EQ(player.Play(*engine, 1)->mask.Count(), 0);
  options.max_width = 160;
  EXPECT_EQ(epoch_after_update(), 2);
  options.solver.max_rank = 1;
  EXPECT_EQ(epoch_after_update(), 3);
  engine->Reset();
  EXPECT_EQ(engine->SaveModel(), "");
  EXPECT_EQ(player.Play(*engine, 1)->reason, "the model was reset");

  CameraOptions bad = options;
  bad.solver.max_rank = 2;
  bad.background = "/no/such/picture.png";
  EXPECT_THAT(engine->Update(bad).ToString(), HasSubstr("background /no/such/picture.png"));
  EXPECT_EQ(epoch_after_update(), 4);
}

TEST(Engine, AFrozenModelLearnsFirstAndThenStaysAsItIs) {
  const auto engine = Engine::Create({}).value();
  engine->Freeze(true);
  Player player;
  EXPECT_EQ(player.Play(*engine, 90)->state, CameraState::kTracking);
  const Picture before = engine->Background().Clone();
  player.Play(*engine, 45);
  EXPECT_EQ(cv::norm(engine->Background().y, before.y), 0);
  engine->Freeze(false);
  player.Play(*engine, 45);
  EXPECT_GT(cv::norm(engine->Background().y, before.y), 0);
}

TEST(Engine, ASavedModelGivesGoodMasksAtOnce) {
  Player player;
  const auto first = Engine::Create({}).value();
  player.Play(*first, 100);
  const std::string bytes = first->SaveModel();

  const auto second = Engine::Create({}).value();
  EXPECT_FALSE(second->LoadModel(bytes.substr(0, bytes.size() / 2)).ok());
  EXPECT_FALSE(second->LoadModel(std::string("\0\x10\0\x10model", 9)).ok());
  ASSERT_TRUE(second->LoadModel(bytes).ok());
  EXPECT_GT(player.Score(player.Play(*second, 2)), 0.7);

  const auto third = Engine::Create({}).value();
  ASSERT_TRUE(third->LoadModel(bytes).ok());
  EXPECT_EQ(Player({160, 90}).Play(*third, 1)->state, CameraState::kLearning);
}

TEST(Engine, ABackgroundPictureOfAnySizeGivesGoodMasksAtOnce) {
  const TempFolder folder;
  CameraOptions options;
  options.background = folder / "empty.png";
  WriteClip(options.background, DemoFrames({320, 180}, 1, 1), 1, {"-s", "640x360"});
  Player player;
  player.Skip(130);
  EXPECT_GT(player.Score(player.Play(*Engine::Create(options).value(), 2)), 0.6);
}

TEST(Scaling, TheFilterAveragesInsteadOfSampling) {
  Picture noise = Picture::Allocate({1200, 600}, false);
  cv::RNG(1).fill(noise.y, cv::RNG::NORMAL, 128, 30);
  for (const int factor : {2, 3, 4, 6}) {
    Picture small;
    ScalePicture(noise, noise.size() / factor, small);
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(small.y, mean, deviation);
    EXPECT_NEAR(deviation[0], 30.0 / factor, 0.5) << factor;
  }
}

TEST(Scaling, EnlargedMasksTakeThePixelUnderEachCentre) {
  cv::RNG random(2);
  for (int trial = 0; trial < 30; ++trial) {
    cv::Mat image(random.uniform(1, 20), random.uniform(1, 90), CV_8UC1);
    random.fill(image, cv::RNG::UNIFORM, 0, 2);
    const BitMask small = BitMask::FromImage(image);
    const cv::Size size(random.uniform(image.cols, 200), random.uniform(image.rows, 50));
    BitMask large;
    EnlargeMask(small, size, large);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        ASSERT_EQ(large.Get(x, y), small.Get((2 * x + 1) * image.cols / (2 * size.width),
                                             (2 * y + 1) * image.rows / (2 * size.height)));
      }
    }
  }
}

class Motion : public testing::Test {
 protected:
  Motion() {
    options_.zones = {{"left", {{0, 0}, {0.5, 0}, {0.5, 1}, {0, 1}}},
                      {"right", {{0.6, 0}, {1, 0}, {1, 1}, {0.6, 1}}}};
    tracker_.Configure(options_);
  }

  // Shows a mask with one box in it, and gives the events.
  std::vector<std::string> Show(cv::Rect box, int frames,
                                CameraState state = CameraState::kTracking) {
    std::vector<std::string> names;
    for (int i = 0; i < frames; ++i) {
      Result result;
      result.frame.seconds = seconds_ += step_seconds_;
      result.state = state;
      result.mask.Reset({100, 100});
      for (int y = box.y; y < box.br().y; ++y) result.mask.SetRun(y, box.x, box.br().x);
      result.summary.foreground_ratio = box.area() / 1e4;
      tracker_.Track(result);
      zones_ = result.zones;
      for (const Event& event : result.events) {
        names.push_back(std::string(Name(event.kind)) + ":" + event.zone);
      }
    }
    return names;
  }

  const cv::Rect on_the_left_{10, 10, 10, 50};
  CameraOptions options_;
  MotionTracker tracker_;
  std::vector<ZoneActivity> zones_;
  double seconds_ = 0;
  double step_seconds_ = 0.1;
};

TEST_F(Motion, IsDebouncedForThePictureAndForEachZone) {
  EXPECT_THAT(Show(on_the_left_, 30, CameraState::kLearning), IsEmpty());
  EXPECT_THAT(Show(on_the_left_, 3), IsEmpty());
  EXPECT_THAT(Show({}, 1), IsEmpty());
  EXPECT_THAT(Show(on_the_left_, 4), ElementsAre("motion_started:", "motion_started:left"));
  EXPECT_NEAR(zones_.at(0).ratio, 0.1, 0.005);
  EXPECT_EQ(zones_.at(1).ratio, 0);
  EXPECT_THAT(Show({}, 20), IsEmpty());
  EXPECT_THAT(Show({70, 0, 10, 10}, 4), ElementsAre("motion_ended:left", "motion_started:right"));
  EXPECT_THAT(Show({}, 21), ElementsAre("motion_ended:", "motion_ended:right"));
}

TEST_F(Motion, EndsOnTimeAtAnyFrameRate) {
  options_.motion_end_seconds = 600;
  tracker_.Configure(options_);
  for (const double step : {0.04, 30.0}) {
    step_seconds_ = step;
    EXPECT_EQ(Show(on_the_left_, 10).size(), 2) << step;
    EXPECT_THAT(Show({}, cvRound(600 / step)), IsEmpty()) << step;
    EXPECT_THAT(Show({}, 1), ElementsAre("motion_ended:", "motion_ended:left")) << step;
  }
}

TEST_F(Motion, AJumpInTheTimestampsDoesNotEndIt) {
  EXPECT_EQ(Show(on_the_left_, 4).size(), 2);
  EXPECT_THAT(Show({}, 1), IsEmpty());
  seconds_ += 3600;
  EXPECT_THAT(Show({}, 5), IsEmpty());
}

TEST_F(Motion, EveryStartGetsItsEnd) {
  EXPECT_EQ(Show({0, 0, 100, 10}, 4).size(), 3);
  options_.zones.erase(options_.zones.begin());
  tracker_.Configure(options_);
  EXPECT_THAT(Show({0, 0, 100, 10}, 5), ElementsAre("motion_ended:left"));
  EXPECT_EQ(tracker_.EndAll().size(), 2);
  EXPECT_THAT(tracker_.EndAll(), IsEmpty());
}

}  // namespace
}  // namespace rankmask
