#include <gmock/gmock.h>

#include <iostream>
#include <map>

#include <opencv2/imgproc.hpp>

#include "solvers/batch/background/empty_scene.h"
#include "solvers/batch/background/frame_sampler.h"
#include "solvers/batch/background/robust_subspace.h"
#include "solvers/batch/background/weighted_median.h"
#include "solvers/batch/clip_matrix.h"
#include "tests/batch/planted.h"

namespace rankmask {
namespace {

using testing::ElementsAre;

// The share of the planted subspace's energy that a fit misses, when a fifth of the samples are
// wild: `size` times as long as the rest, and `aligned` along one line or else scattered.
double MissedShare(Matrix (*fit)(const Matrix&, Index), double size, bool aligned) {
  std::mt19937 random(5);
  const Matrix clean = PlantLowRank(200, 60, 3, random);
  Matrix samples = clean + 0.05 * GaussianMatrix(200, 60, random);
  samples.leftCols(12) = size * PlantLowRank(200, 12, aligned ? 1 : 12, random);
  const Matrix basis = fit(samples, 3);
  return 1 - TransposeTimes(basis, clean).squaredNorm() / clean.squaredNorm();
}

TEST(RobustSubspace, BothResistOutliersThatCapturePcaAndTheDefaultHasTheBetterWorstCase) {
  double worst_hrpca = 0;
  double worst_dlpca = 0;
  for (const auto& [size, aligned] : {std::pair(4, false), {4, true}, {30, false}, {30, true}}) {
    const double by_pca = MissedShare(PrincipalAxes, size, aligned);
    const double by_hrpca = MissedShare(FitHrpca, size, aligned);
    const double by_dlpca = MissedShare(FitDlpca, size, aligned);
    std::cout << "size " << size << (aligned ? ", aligned" : ", scattered") << ": PCA " << by_pca
              << ", HR-PCA " << by_hrpca << ", DLPCA " << by_dlpca << '\n';
    EXPECT_GT(by_pca, 0.2);
    worst_hrpca = std::max(worst_hrpca, by_hrpca);
    worst_dlpca = std::max(worst_dlpca, by_dlpca);
  }
  EXPECT_LT(MissedShare(FitDlpca, 4, false), 0.01);
  EXPECT_LT(worst_hrpca, 0.15);
  EXPECT_LT(worst_hrpca, worst_dlpca);
  EXPECT_EQ(FrameFilterNames().front(), "hrpca");
}

TEST(WeightedMedian, MatchesSortingWithGainsAndStretchedWeights) {
  cv::RNG random(2);
  std::vector<Vote> votes(9);
  for (Vote& vote : votes) {
    vote = {cv::Mat(6, 38, CV_8UC1), cv::Mat(3, 19, CV_32FC1), cv::Mat(3, 19, CV_32FC1)};
    random.fill(vote.gains, cv::RNG::UNIFORM, 0.5, 1.5);
    random.fill(vote.plane, cv::RNG::UNIFORM, 0, 256);
    random.fill(vote.weights, cv::RNG::UNIFORM, 0.1, 9);
  }
  const cv::Mat median = WeightedMedian(votes, nullptr);
  for (int pixel = 0; pixel < 6 * 38; ++pixel) {
    std::multimap<int, float> sorted;
    float half = 0;
    for (const Vote& vote : votes) {
      const cv::Point cell(pixel % 38 / 2, pixel / 38 / 2);
      const float weight = vote.weights.at<float>(cell);
      sorted.emplace(
          cv::saturate_cast<uint8_t>(vote.gains.at<float>(cell) * vote.plane.data[pixel]), weight);
      half += weight / 2;
    }
    auto middle = sorted.begin();
    while ((half -= middle->second) > 0) ++middle;
    EXPECT_EQ(median.data[pixel], middle->first) << pixel;
  }
}

TEST(FrameSampler, SpreadsABoundedSampleOverAnHour) {
  FrameSampler sampler;
  for (int frame = 0; frame < 90000; ++frame) {
    if (sampler.WantsNext())
      sampler.Keep({cv::Mat(4, 4 + frame % 3, CV_8UC1, std::floor(frame / 512.0)), {}, {}});
    ASSERT_LE(sampler.samples().size(), 128);
  }
  ASSERT_GE(sampler.samples().size(), 64);
  EXPECT_GT(sampler.FrameNumber(sampler.samples().size() - 1), 88000);
  for (size_t i = 0; i < sampler.samples().size(); ++i) {
    EXPECT_EQ(sampler.samples()[i].size(), cv::Size(4, 4));
    EXPECT_EQ(sampler.samples()[i].y.data[0], (sampler.FrameNumber(i) - 1) / 512);
  }
}

class EmptySceneTest : public testing::Test {
 protected:
  EmptySceneTest() {
    cv::Mat coarse(12, 16, CV_8UC1);
    random_.fill(coarse, cv::RNG::UNIFORM, 90, 170);
    cv::resize(coarse, scene_, {161, 121}, 0, 0, cv::INTER_CUBIC);
    // Furniture has outlines too, and must stay.
    scene_(cv::Rect(110, 20, 30, 25)) = 40;
  }

  // One object stands still in all but the `absent` frames, and another crosses the picture.
  std::vector<Picture> Film(int frames, cv::Range absent) {
    std::vector<Picture> film;
    for (int i = 0; i < frames; ++i) {
      cv::Mat luma = scene_.clone();
      if (i < absent.start || i >= absent.end) {
        cv::ellipse(luma, {50, 50}, {14, 32}, 0, 0, 360, 30, cv::FILLED);
      }
      luma(cv::Rect(140 * i / frames, 95, 16, 20)) = 235;
      cv::Mat noise(luma.size(), CV_16SC1);
      random_.fill(noise, cv::RNG::NORMAL, 0, 2);
      cv::add(luma, noise, luma, cv::noArray(), CV_8U);
      film.push_back(Conform({luma, {}, {}}, luma.size(), i % 2 == 1));
    }
    return film;
  }

  double LargestError(const EmptyScene& found) const {
    return cv::norm(found.picture.y, scene_, cv::NORM_INF);
  }

  cv::RNG random_{4};
  cv::Mat scene_;
};

TEST_F(EmptySceneTest, RemovesAnObjectThatStandsForNineTenthsOfTheClip) {
  for (const int first_absent : {0, 17, 36}) {
    const EmptyScene found = FindEmptyScene(Film(40, {first_absent, first_absent + 4}), "hrpca");
    EXPECT_LT(LargestError(found), 10) << first_absent;
    EXPECT_THAT(found.set_aside, ElementsAre());
    EXPECT_TRUE(found.picture.has_colour());
  }
}

TEST_F(EmptySceneTest, WorksOnSixFramesOfWhichOneIsAFlash) {
  std::vector<Picture> film = Film(6, {4, 5});
  film[1].y += 90;
  const EmptyScene found = FindEmptyScene(film, "hrpca");
  EXPECT_LT(LargestError(found), 12);
  EXPECT_THAT(found.set_aside, ElementsAre(1));
}

TEST_F(EmptySceneTest, SetsDamagedFramesAsideButNotThoseInDriftingLight) {
  std::vector<Picture> film = Film(40, {0, 10});
  for (int i = 0; i < 40; ++i) film[i].y *= 0.8 + 0.01 * i;
  film[3].y *= 2;
  film[11].y = 0;
  film[20].y.rowRange(30, 121) = 128;
  random_.fill(film[33].y, cv::RNG::UNIFORM, 0, 256);
  for (const char* filter : {"hrpca", "dlpca"}) {
    EXPECT_THAT(FindEmptyScene(film, filter).set_aside, ElementsAre(3, 11, 20, 33)) << filter;
  }
  EXPECT_THAT(FindEmptyScene(film, "none").set_aside, ElementsAre());
}

TEST_F(EmptySceneTest, KeepsFurnitureThatAPasserByHides) {
  std::vector<Picture> film = Film(40, {0, 40});
  for (int i = 10; i < 20; ++i) film[i].y(cv::Rect(100 + i % 3, 10, 50, 60)) = 200;
  EXPECT_LT(LargestError(FindEmptyScene(film, "hrpca")), 10);
}

TEST_F(EmptySceneTest, LeavesNoPatchesUnderALampThatMoves) {
  std::vector<Picture> film = Film(40, {0, 8});
  for (int i = 0; i < 40; ++i) {
    film[i].y.forEach<uint8_t>([&](uint8_t& level, const int* at) {
      const double distance = std::hypot(at[1] - 37 * i % 161, at[0] - 60);
      level = cv::saturate_cast<uint8_t>(level * (1 + 0.4 * std::exp(-distance * distance / 3200)));
    });
  }
  cv::Mat ratio;
  cv::divide(FindEmptyScene(film, "none").picture.y, scene_, ratio, 1, CV_32F);
  cv::blur(ratio, ratio, {3, 3});
  EXPECT_LT(cv::norm(ratio.colRange(2, 161), ratio.colRange(0, 159), cv::NORM_INF), 0.08);
}

TEST_F(EmptySceneTest, KeepsANarrowPoleWhenTheCameraShakes) {
  scene_(cv::Rect(85, 10, 7, 70)) = 250;
  std::vector<Picture> film = Film(40, {0, 40});
  for (Picture& frame : film) {
    const cv::Matx23d shift(1, 0, random_.uniform(-8, 9), 0, 1, random_.uniform(-8, 9));
    cv::warpAffine(frame.y.clone(), frame.y, shift, frame.size(), cv::INTER_NEAREST,
                   cv::BORDER_REFLECT);
  }
  const cv::Mat pole = FindEmptyScene(film, "hrpca").picture.y > 200;
  EXPECT_NEAR(cv::countNonZero(pole), 7 * 70, 80);
}

TEST_F(EmptySceneTest, ReturnsAStillPictureUnchanged) {
  for (const cv::Mat& luma : {scene_, cv::Mat(1, 1, CV_8UC1, 7), cv::Mat(3, 5, CV_8UC1, 0.0)}) {
    for (const size_t frames : {1, 2, 12}) {
      for (const std::string& filter : FrameFilterNames()) {
        const std::vector<Picture> film(frames, {luma, {}, {}});
        EXPECT_EQ(cv::norm(FindEmptyScene(film, filter).picture.y, luma, cv::NORM_INF), 0);
      }
    }
  }
}

}  // namespace
}  // namespace rankmask
