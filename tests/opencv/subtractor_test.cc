#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "rankmask/opencv.h"

namespace rankmask {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr int kFps = 10;
const cv::Rect kBox(60, 40, 24, 40);

// Smooth and coloured, at an odd size.
cv::Mat Scene(int type, cv::Size size = {161, 121}) {
  cv::Mat coarse(9, 12, type);
  cv::RNG(1).fill(coarse, cv::RNG::UNIFORM, 60, 160);
  cv::Mat scene;
  cv::resize(coarse, scene, size);
  return scene;
}

cv::Mat WithBox(const cv::Mat& scene) {
  cv::Mat frame = scene.clone();
  frame(kBox).setTo(cv::Scalar(240, 250, 255, 255));
  return frame;
}

// The last mask.
cv::Mat Show(cv::BackgroundSubtractor& subtractor, const cv::Mat& frame, int seconds,
             double learning_rate = -1) {
  cv::Mat mask;
  for (int i = 0; i < seconds * kFps; ++i) subtractor.apply(frame, mask, learning_rate);
  return mask;
}

double BoxOverlap(const cv::Mat& mask) {
  const int inside = cv::countNonZero(mask(kBox) == 255);
  return 1.0 * inside / (kBox.area() + cv::countNonZero(mask) - inside);
}

class EveryFrameType : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Subtractor, EveryFrameType, ::testing::Values(CV_8UC1, CV_8UC3, CV_8UC4));

TEST_P(EveryFrameType, FindsAnObjectAndGivesTheSceneBehindIt) {
  const cv::Mat scene = Scene(GetParam());
  const auto subtractor = CreateBackgroundSubtractor(kFps);
  EXPECT_EQ(cv::countNonZero(Show(*subtractor, scene, 5)), 0);
  EXPECT_GT(BoxOverlap(Show(*subtractor, WithBox(scene), 1)), 0.7);

  cv::Mat background;
  subtractor->getBackgroundImage(background);
  cv::Mat expected = scene;
  if (scene.channels() == 4) cv::cvtColor(scene, expected, cv::COLOR_BGRA2BGR);
  EXPECT_LT(cv::norm(background, expected, cv::NORM_L1) / (expected.total() * expected.channels()),
            4);
}

TEST(Subtractor, ARateOfZeroFreezesAndOneRestarts) {
  const cv::Mat scene = Scene(CV_8UC3);
  SolverOptions options;
  options.hold_seconds = 1;
  const auto frozen = CreateBackgroundSubtractor(kFps, options);
  const auto learning = CreateBackgroundSubtractor(kFps, options);
  Show(*frozen, scene, 5, 0);
  Show(*learning, scene, 5);
  EXPECT_GT(BoxOverlap(Show(*frozen, WithBox(scene), 8, 0)), 0.7);
  EXPECT_EQ(cv::countNonZero(Show(*learning, WithBox(scene), 8)), 0);
  EXPECT_EQ(cv::countNonZero(Show(*frozen, WithBox(scene), 1, 1)), 0);
}

TEST(Subtractor, FollowsANewSize) {
  const auto subtractor = CreateBackgroundSubtractor(kFps);
  Show(*subtractor, Scene(CV_8UC3), 1);
  EXPECT_EQ(Show(*subtractor, Scene(CV_8UC3, {64, 48}), 1).size(), cv::Size(64, 48));
}

TEST(Subtractor, NamesWhatIsWrong) {
  SolverOptions options;
  options.max_rank = 99;
  EXPECT_THAT([&] { CreateBackgroundSubtractor(kFps, options); },
              ThrowsMessage<cv::Exception>(HasSubstr("max_rank is 99")));
  EXPECT_THAT([] { CreateBackgroundSubtractor(0); },
              ThrowsMessage<cv::Exception>(HasSubstr("fps is 0")));
  const auto subtractor = CreateBackgroundSubtractor();
  EXPECT_THAT([&] { Show(*subtractor, Scene(CV_32FC1), 1); },
              ThrowsMessage<cv::Exception>(HasSubstr("CV_32FC1")));
  EXPECT_THAT([&] { Show(*subtractor, cv::Mat(), 1); },
              ThrowsMessage<cv::Exception>(HasSubstr("0x0")));
}

}  // namespace
}  // namespace rankmask
