#include "solvers/mask/components.h"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

namespace rankmask {
namespace {

TEST(Components, AgreeWithOpenCvOnRandomMasks) {
  cv::RNG random(1);
  ComponentFinder finder;
  for (int trial = 0; trial < 100; ++trial) {
    cv::Mat noise(random.uniform(1, 40), random.uniform(1, 200), CV_8UC1);
    random.fill(noise, cv::RNG::UNIFORM, 0, 256);
    const cv::Mat image = noise > random.uniform(20, 240);
    const BitMask mask = BitMask::FromImage(image);
    ASSERT_EQ(cv::countNonZero(mask.ToImage() != image), 0);
    ASSERT_EQ(mask.Count(), cv::countNonZero(image));

    cv::Mat labels;
    cv::Mat stats;
    cv::Mat centres;
    const int count = cv::connectedComponentsWithStats(image, labels, stats, centres) - 1;
    finder.Find(mask);
    ASSERT_EQ(finder.components().size(), count);
    for (const PixelRun& run : finder.runs()) {
      const int* expected = stats.ptr<int>(labels.at<int>(run.y, run.begin));
      const Component& found = finder.components()[run.component];
      ASSERT_EQ(found.box, cv::Rect(expected[0], expected[1], expected[2], expected[3]));
      ASSERT_EQ(found.area, expected[cv::CC_STAT_AREA]);
    }
  }
}

}  // namespace
}  // namespace rankmask
