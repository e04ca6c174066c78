#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "solvers/mask/morphology.h"
#include "solvers/mask/polygon.h"
#include "solvers/tiled/grid.h"
#include "tests/solvers/each_target.h"

namespace rankmask {
namespace {

cv::Mat RandomMask(cv::RNG& random) {
  cv::Mat noise(random.uniform(1, 200), random.uniform(1, 700), CV_8UC1);
  random.fill(noise, cv::RNG::UNIFORM, 0, 256);
  return noise > random.uniform(5, 250);
}

TEST(Morphology, AgreesWithOpenCvOnEveryTarget) {
  OnEachTarget([](cv::RNG& random) {
    const cv::Mat image = RandomMask(random);
    cv::Mat expected;
    BitMask result;
    Dilate(BitMask::FromImage(image), result);
    cv::dilate(image, expected, {});
    ASSERT_EQ(result, BitMask::FromImage(expected));
    Erode(BitMask::FromImage(image), result);
    cv::erode(image, expected, {});
    ASSERT_EQ(result, BitMask::FromImage(expected));
    ASSERT_EQ(result.Count(), cv::countNonZero(expected));
  });
}

TEST(Morphology, TranslatesAndCountsRuns) {
  cv::RNG random(2);
  for (int trial = 0; trial < 50; ++trial) {
    const cv::Mat image = RandomMask(random);
    const BitMask mask = BitMask::FromImage(image);
    const cv::Point shift(random.uniform(-63, 64), random.uniform(-20, 21));
    cv::Mat expected;
    cv::warpAffine(image, expected, cv::Matx23d(1, 0, shift.x, 0, 1, shift.y), image.size(),
                   cv::INTER_NEAREST);
    BitMask moved;
    Translate(mask, shift, moved);
    ASSERT_EQ(moved, BitMask::FromImage(expected));

    const int begin = random.uniform(0, image.cols);
    const int end = random.uniform(begin, image.cols) + 1;
    ASSERT_EQ(CountRun(mask, 0, begin, end), cv::countNonZero(image.row(0).colRange(begin, end)));
  }
}

TEST(TileBits, HoldEachCellInItsLane) {
  cv::RNG random(3);
  const BitMask cells = BitMask::FromImage(RandomMask(random));
  const Grid grid(cells.size() * 2);
  TileBits tiles(grid);
  BitMask back(grid.cells);
  for (int row = 0; row < grid.rows; ++row) {
    tiles.ReadRow(cells, row);
    tiles.WriteRow(row, back);
  }
  EXPECT_EQ(back, cells);
  for (int y = 0; y < cells.height(); ++y) {
    for (int x = 0; x < cells.width(); ++x) {
      ASSERT_EQ((tiles(x / 8, y / 8) >> CellInTile({x, y}) & 1) != 0, cells.Get(x, y));
    }
  }
}

TEST(Polygons, ReadBackAsWrittenAndRefuseNonsense) {
  const auto polygons = ParsePolygons(" 0,0 0.5,0 0.5,1 0,1 ;0.25, 0  1,0 1,0.5 0.25,0.5;");
  ASSERT_TRUE(polygons);
  EXPECT_EQ(ParsePolygons(FormatPolygons(*polygons)), polygons);
  EXPECT_NEAR(FillPolygons(*polygons, {200, 100}).Count(), 15000, 200);
  for (const char* text : {"0,0 1,1", "0,0 1,0 1", "0,0 1,0 1,2", "0,0 1,0 nan,1", "left half"}) {
    EXPECT_FALSE(ParsePolygons(text)) << text;
  }
}

}  // namespace
}  // namespace rankmask
