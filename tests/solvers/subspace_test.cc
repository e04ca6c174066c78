#include "solvers/tiled/subspace.h"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>

#include "solvers/tiled/model_codec.h"
#include "tests/solvers/yard.h"

namespace rankmask {
namespace {

constexpr int kLength = 16;

cv::Mat Gaussian(int rows, int columns, double deviation, cv::RNG& random) {
  cv::Mat matrix(rows, columns, CV_64F);
  random.fill(matrix, cv::RNG::NORMAL, 0, deviation);
  return matrix;
}

// Matrices here have one sample or basis vector in each row.
cv::Mat AsRows(std::span<const TileVector> basis) {
  cv::Mat rows(static_cast<int>(basis.size()), kTileValues, CV_64F);
  for (int k = 0; k < rows.rows; ++k) {
    for (int i = 0; i < kTileValues; ++i) rows.at<double>(k, i) = basis[k][i] / kBasisOne;
  }
  return rows;
}

// `count` samples in the span of the rows of `truth`, each weaker than the one before.
cv::Mat Planted(const cv::Mat& truth, int count, cv::RNG& random) {
  cv::Mat coefficients = Gaussian(count, truth.rows, 1, random);
  for (int k = 0; k < truth.rows; ++k) coefficients.col(k) *= 300 * std::pow(0.7, k);
  return coefficients * truth;
}

cv::Mat Orthonormal(int rank, cv::RNG& random) {
  return cv::SVD(Gaussian(rank, kTileValues, 1, random)).vt;
}

// The sine of the largest angle between two subspaces of one rank.
double Gap(const cv::Mat& a, const cv::Mat& b) {
  return cv::SVD(a - a * b.t() * b).w.at<double>(0);
}

struct Learned {
  std::array<TileVector, 4> basis{};
  Spectrum spectrum;

  int Fold(const cv::Mat& samples, const WindowRule& rule, const Shrinkage& shrink,
           std::vector<CellBits> missing = std::vector<CellBits>(kLength)) {
    std::vector<TileSample> window(samples.rows);
    samples.convertTo(cv::Mat(samples.size(), CV_8S, window.data()), CV_8S);
    return SolveWindow({window, missing}, rule, shrink, basis, spectrum);
  }
  cv::Mat Rows() const { return AsRows(std::span(basis).first(spectrum.rank)); }
};

TEST(Subspace, RecoversAPlantedRankUnderSparseErrors) {
  cv::RNG random(3);
  for (int rank = 0; rank <= 3; ++rank) {
    const cv::Mat truth = Orthonormal(4, random).rowRange(0, std::max(rank, 1));
    cv::Mat samples = Planted(truth, kLength, random) * std::min(rank, 1) +
                      Gaussian(kLength, kTileValues, 2, random);
    const cv::Mat without_errors = cv::SVD(samples).vt.rowRange(0, truth.rows);
    for (int i = 0; i < kLength * kTileValues / 100; ++i) {
      samples.at<double>(random.uniform(0, kLength * kTileValues)) += random.uniform(-60, 60);
    }
    Learned once;
    Learned settled;
    once.Fold(samples, {4, 1, 1, 1}, MakeShrinkage("nncrpca"));
    const int rounds = settled.Fold(samples, {4, 1, 1, 10}, MakeShrinkage("nncrpca"));
    ASSERT_EQ(settled.spectrum.rank, rank);
    EXPECT_LT(rounds, 10);
    if (rank == 0) continue;
    EXPECT_LT(Gap(settled.Rows(), truth), 2 * Gap(without_errors, truth));
    EXPECT_LT(Gap(settled.Rows(), truth), Gap(once.Rows().rowRange(0, rank), truth));
  }
}

TEST(Subspace, CompletesCellsThatAnObjectHid) {
  cv::RNG random(4);
  const cv::Mat truth = Orthonormal(1, random);
  cv::Mat samples = Planted(truth, kLength, random);
  std::vector<CellBits> missing(kLength);
  for (int j = 0; j < kLength; j += 2) {
    missing[j] = 0xFFFF;
    for (int at = 0; at < kTileValues; at += kCells) samples.row(j).colRange(at, at + 16) = 0;
  }
  Learned blind;
  Learned completed;
  const Shrinkage rank_one = [](double value, int index) { return index == 0 ? value : 0; };
  blind.Fold(samples, {1, 1, 1, 1}, rank_one);
  completed.Fold(samples, {1, 1, 1, 10}, rank_one, missing);
  EXPECT_LT(Gap(completed.Rows().row(0), truth), Gap(blind.Rows().row(0), truth) / 2);
}

TEST(Subspace, WindowByWindowAgreesWithABatchSvd) {
  cv::RNG random(5);
  const cv::Mat samples = Planted(Orthonormal(3, random), 10 * kLength, random) +
                          Gaussian(10 * kLength, kTileValues, 1, random);
  Learned learned;
  for (int first = 0; first < samples.rows; first += kLength) {
    learned.Fold(samples.rowRange(first, first + kLength), {2, 1, 1, 1},
                 [](double value, int) { return value > 1 ? value : 0; });
  }
  const cv::SVD batch(samples);
  ASSERT_EQ(learned.spectrum.rank, 3);
  EXPECT_LT(Gap(learned.Rows(), batch.vt.rowRange(0, 3)), 0.02);
  for (int k = 0; k < 3; ++k) {
    EXPECT_NEAR(learned.spectrum.values[k] / batch.w.at<double>(k), 1, 0.02);
  }
}

TEST(Subspace, TheSurrogateSparesLargeValuesAndTheNuclearNormDoesNot) {
  cv::RNG random(6);
  const cv::Mat samples = Planted(Orthonormal(1, random), kLength, random);
  const WindowRule rule{6, 1, 1, 1};
  Learned surrogate;
  Learned nuclear;
  surrogate.Fold(samples, rule, MakeShrinkage("nncrpca"));
  nuclear.Fold(samples, rule, MakeShrinkage("nuclear"));
  const double value = cv::norm(samples);
  EXPECT_NEAR(surrogate.spectrum.values[0], value, 0.01 * value);
  EXPECT_NEAR(nuclear.spectrum.values[0], value - NoiseEdge(rule.noise, kLength), 0.01 * value);
}

TEST(Subspace, StaysOrthonormalOver100000Frames) {
  const cv::Size size(32, 16);
  const auto solver = MakeSolver({}, size).value();
  const Canvas yard = Yard(size);
  std::vector<Picture> frames;
  cv::RNG random(8);
  for (int i = 0; i < 997; ++i) {
    Canvas canvas = yard.Clone();
    for (int k = 0; k < 3; ++k) canvas.y += random.gaussian(6) * Texture(size, 1, k + 1);
    frames.push_back(canvas.Shoot(random));
  }
  BitMask mask;
  for (int i = 0; i < 100'000; ++i) solver->Step(frames[i % frames.size()], i / 10.0, mask);

  const Model model = DecodeModel(solver->SaveModel(), size, 4).value();
  for (int tile = 0; tile < model.grid.tiles(); ++tile) {
    const cv::Mat basis = AsRows(model.UsedBasis(tile));
    ASSERT_EQ(basis.rows, 3);
    EXPECT_LT(cv::norm(basis * basis.t() - cv::Mat::eye(3, 3, CV_64F), cv::NORM_INF), 1e-3);
  }
}

}  // namespace
}  // namespace rankmask
