// Each kernel against plain arithmetic in doubles, on every instruction set.

#include <bit>

#include <opencv2/imgproc.hpp>

#include "solvers/kernels/fit.h"
#include "solvers/kernels/learn.h"
#include "solvers/kernels/measure.h"
#include "solvers/kernels/outline.h"
#include "solvers/kernels/plane.h"
#include "solvers/kernels/score.h"
#include "solvers/kernels/seed.h"
#include "solvers/kernels/watch.h"
#include "solvers/kernels/window.h"
#include "solvers/tiled/grid.h"
#include "tests/solvers/each_target.h"

namespace rankmask {
namespace {

template <typename Array>
Array Random(cv::RNG& random, int low, int high) {
  Array values;
  for (auto& value : values) value = random.uniform(low, high + 1);
  return values;
}

CellBits RandomCells(cv::RNG& random) { return CellBits{random.next()} << 32 | random.next(); }
bool Has(CellBits bits, int at) { return (bits >> (at % kCells) & 1) != 0; }

TileVector UnitVector(cv::RNG& random) {
  auto vector = Random<TileVector>(random, -3000, 3000);
  cv::Mat view(1, kTileValues, CV_16S, vector.data());
  view *= kBasisOne / cv::norm(view);
  return vector;
}

// A tile at an odd place in a frame with padded rows, and a model that is `spread` away from it.
struct Case {
  Case(cv::RNG& random, int spread) {
    for (cv::Mat* plane : {&frame.y, &frame.u, &frame.v})
      random.fill(*plane, cv::RNG::UNIFORM, 0, 256);
    for (int at = 0; at < kTileValues; ++at) {
      const int plane = at / kCells;
      const cv::Point cell(at % kCellsPerSide, at % kCells / kCellsPerSide);
      x[at] = plane < kLumaPlanes
                  ? frame.y.at<uint8_t>(kShift + 2 * cell + cv::Point(plane % 2, plane / 2))
                  : (plane == kPlaneU ? frame.u : frame.v).at<uint8_t>(cv::Point(1, 2) + cell);
      mean[at] = cv::saturate_cast<uint8_t>(x[at] + random.uniform(-spread, spread + 1));
    }
    for (Cells<int16_t>* part : {&memory.noise.luma, &memory.noise.chroma, &memory.noise.texture}) {
      *part = Random<Cells<int16_t>>(random, 0, 8 * kNoiseLevel);
    }
    memory.noise.blink = Random<Cells<int16_t>>(random, 0, 3000);
    memory.samples.fill(1000);
    WeighCells(memory.noise, mean, weights);
    SubtractLitMean(pixels, mean, {}, fit);
  }

  double Residual(int plane, int cell) const {
    return x[plane * kCells + cell] - mean[plane * kCells + cell];
  }
  // A combination of a cell's four luma values.
  static double Haar(const TileBytes& tile, int cell, const std::array<int, 4>& signs) {
    double sum = 0;
    for (int plane = 0; plane < kLumaPlanes; ++plane)
      sum += signs[plane] * tile[plane * kCells + cell];
    return sum / 4;
  }
  static double Level(const TileBytes& tile, int cell) { return Haar(tile, cell, {1, 1, 1, 1}); }

  static inline const cv::Point kShift{3, 5};
  Picture frame = Picture::Allocate({37, 29}, true);
  TileReader reader{frame, kShift};
  TilePixels pixels = reader.Read(0, 0);
  TileBytes x;
  TileBytes mean;
  TileMemory memory{};
  TileWeights weights;
  TileFit fit;
};

TEST(Kernels, MeasureTile) {
  OnEachTarget([](cv::RNG& random) {
    const Case c(random, 255);
    std::array<int, 7> expected{};
    for (int at = 0; at < kTileValues; ++at) {
      const bool luma = at < kLumaValues;
      const int x = c.x[at] - (luma ? 0 : 128);
      expected[luma ? 0 : at / kCells - 1] += x;
      expected[luma ? 1 : 5] += x * x;
      expected[luma ? 2 : 6] += x * (c.mean[at] - (luma ? 0 : 128));
    }
    const auto sums = std::bit_cast<std::array<float, 7>>(MeasureTile(c.pixels, c.mean));
    const auto own = std::bit_cast<std::array<float, 7>>(MeasureMean(c.x));
    for (const int i : {0, 1, 2, 3, 4, 5, 6}) EXPECT_EQ(sums[i], expected[i]) << i;
    for (const int i : {0, 1, 3, 4, 5}) EXPECT_EQ(own[i], expected[i]) << i;
  });
}

TEST(Kernels, SubtractLitMean) {
  OnEachTarget([](cv::RNG& random) {
    Case c(random, 255);
    TileLight light{{}, random.uniform(-50.F, 50.F), random.uniform(0.1F, 7.F), 3, -5};
    for (float& gain : light.gain) gain = random.uniform(0.1F, 3.F);
    SubtractLitMean(c.pixels, c.mean, light, c.fit);
    for (int at = 0; at < kTileValues; ++at) {
      const int row = at % kCells / kCellsPerSide;
      const double across = (at % kCellsPerSide + 0.5) / kCellsPerSide;
      const double gain =
          std::lerp(std::lerp(light.gain[0], light.gain[1], across),
                    std::lerp(light.gain[2], light.gain[3], across), (row + 0.5) / kCellsPerSide);
      const double lit = at < kLumaValues
                             ? gain * (c.mean[at] - kBlackLevel) + kBlackLevel + light.offset
                             : light.chroma_gain * (c.mean[at] - 128.0) + 128 +
                                   (at / kCells == kPlaneU ? light.u_offset : light.v_offset);
      ASSERT_NEAR(c.fit.lit_mean[at] / kLevel, std::clamp(lit, 0.0, 255.0), 0.4) << at;
      ASSERT_EQ(c.fit.residual[at], c.x[at] * kLevel - c.fit.lit_mean[at]);
    }
  });
}

TEST(Kernels, SubtractBasis) {
  OnEachTarget([](cv::RNG& random) {
    const std::array<TileVector, 2> basis = {UnitVector(random), UnitVector(random)};
    const std::array<float, 2> spreads = {200, random.uniform(5.F, 50.F)};
    const CellBits excluded = random.uniform(0, 2) == 0 ? 0 : RandomCells(random);
    auto residual = Random<TileVector>(random, -2000, 2000);
    std::vector<double> expected(residual.begin(), residual.end());
    for (int k = 0; k < 2; ++k) {
      double along = 0;
      double seen = 0;
      for (int at = 0; at < kTileValues; ++at) {
        const double u = Has(excluded, at) ? 0 : basis[k][at] / kBasisOne;
        along += u * expected[at];
        seen += u * u;
      }
      const double limit = 3 * spreads[k] * kLevel;
      const double c =
          std::clamp(along / (seen + 0.02 + 50 / (spreads[k] * spreads[k])), -limit, limit);
      for (int at = 0; at < kTileValues; ++at) expected[at] -= c * basis[k][at] / kBasisOne;
    }
    SubtractBasis(basis, spreads.data(), excluded, residual);
    for (int at = 0; at < kTileValues; ++at) ASSERT_NEAR(residual[at], expected[at], 1.5);
  });
}

double PlainScore(const Case& c, int cell) {
  const double level = Case::Level(c.mean, cell);
  const double luma = Case::Level(c.x, cell) - level;
  const double change = luma / std::max(level - kBlackLevel, 8.0);
  const double light = std::clamp(change, -0.7, 0.3);
  const auto slope = [&](const std::array<int, 4>& signs) {
    return Case::Haar(c.x, cell, signs) - (1 + light) * Case::Haar(c.mean, cell, signs);
  };
  const auto colour = [&](int plane) {
    const double seen = c.Residual(plane, cell);
    return std::min(std::abs(seen),
                    std::abs(seen - 0.7 * light * (c.mean[plane * kCells + cell] - 128)));
  };
  const TileNoise& noise = c.memory.noise;
  const auto deviation = [&](int16_t learned, double share, double floor) {
    return std::hypot(std::sqrt(share) * learned / kNoiseLevel, floor) *
           (1 + 7.0 * noise.blink[cell] / kBlinkOne);
  };
  const double other = std::hypot(
      std::hypot(colour(kPlaneU), colour(kPlaneV)) / deviation(noise.chroma[cell], 0.6, 2),
      std::hypot(slope({-1, 1, -1, 1}), slope({-1, -1, 1, 1})) /
          deviation(noise.texture[cell], 0.55, 2));
  const double share =
      change > 0 ? 1 : std::clamp(0.3 + 6 * std::max(-change - 0.4, (other - 1) / 16), 0.3, 1.0);
  return std::hypot(share * luma / deviation(noise.luma[cell], 0.45, std::hypot(2.5, 0.03 * level)),
                    other);
}

TEST(Kernels, ScoreCells) {
  OnEachTarget([](cv::RNG& random) {
    const Case c(random, random.uniform(2, 40));
    CellBits excluded = RandomCells(random);
    excluded &= RandomCells(random);
    Cells<uint8_t> scores;
    const CellBits raised = ScoreCells(c.fit, c.weights, {1, 0}, excluded, scores);
    for (int cell = 0; cell < kCells; ++cell) {
      const double expected =
          Has(excluded, cell) ? 0 : std::min<double>(PlainScore(c, cell) * kScoreUnit, kMostScore);
      // Lengths are approximate, three deep.
      ASSERT_NEAR(scores[cell], expected, 3 + 0.17 * expected) << cell;
      ASSERT_EQ(Has(raised, cell), scores[cell] > kRaisedScore);
    }
  });
}

TEST(Kernels, SeedLearnAndSample) {
  OnEachTarget([](cv::RNG& random) {
    const Case c(random, 30);
    const CellBits hidden = RandomCells(random);
    TileBytes seeded = c.mean;
    TileBytes learned = c.mean;
    TileMemory seeded_memory = c.memory;
    TileMemory memory = c.memory;
    TileSample sample;
    SeedCells(c.fit, hidden, seeded, seeded_memory);
    LearnCells(c.fit, c.weights, {hidden, ~hidden, 0.05F, 0.08F, 0.1F, 1e6F}, learned, memory);
    const TileEnergy energy = TakeSample(c.fit, c.memory.noise, hidden, sample);
    double luma_energy = 0;
    for (int at = 0; at < kTileValues; ++at) {
      const int cell = at % kCells;
      const double residual = Has(hidden, at) ? 0 : c.x[at] - c.mean[at];
      ASSERT_EQ(seeded[at], Has(hidden, at) ? c.x[at] : c.mean[at]);
      ASSERT_NEAR(learned[at] + memory.mean_fraction[at] / 128.0, c.mean[at] + 0.08 * residual,
                  0.02);
      const double limit = 3 * (3.0 + (c.memory.noise.luma[cell] + c.memory.noise.texture[cell]) /
                                          double{kNoiseLevel});
      ASSERT_NEAR(sample[at], std::clamp(residual, -limit, limit), 0.6);
      if (at < kLumaValues) luma_energy += sample[at] * sample[at];
    }
    EXPECT_EQ(energy.luma * kLumaValues, luma_energy);
    for (int cell = 0; cell < kCells; ++cell) {
      const double rate = Has(hidden, cell) ? 0 : 0.05;
      const double off = kNoiseLevel * (Case::Level(c.x, cell) - Case::Level(c.mean, cell));
      ASSERT_NEAR(memory.noise.luma[cell],
                  std::sqrt(std::lerp(std::pow(c.memory.noise.luma[cell], 2), off * off, rate)), 1);
      ASSERT_NEAR(memory.noise.blink[cell],
                  std::lerp<double>(c.memory.noise.blink[cell], rate > 0 ? kBlinkOne : 0, 0.05), 1);
      ASSERT_EQ(seeded_memory.samples[cell], Has(hidden, cell) ? 1 : 1000);
    }
  });
}

TEST(Kernels, WatchCells) {
  OnEachTarget([](cv::RNG& random) {
    Case c(random, 0);
    const CellBits masked = RandomCells(random);
    const CellBits moving = RandomCells(random) & masked;
    TileWatch watch{};
    WatchVerdict verdict{};
    for (int step = 0; step < 4; ++step) {
      for (int cell = 0; cell < kCells; ++cell) {
        c.fit.pixels[kPlaneU * kCells + cell] = Has(moving, cell) ? 800 * (step % 2) : 0;
      }
      verdict = WatchCells(c.fit, c.memory.noise, {masked, 0.5F, 1, 1.5F}, watch);
    }
    EXPECT_EQ(verdict.moving, moving);
    EXPECT_EQ(verdict.settled, masked & ~moving);
    EXPECT_EQ(verdict.expired, masked & ~moving);
    EXPECT_FALSE(WatchCells(c.fit, c.memory.noise, {0, 0.5F, 1, 1.5F}, watch).active);
  });
}

TEST(Kernels, FindSolidPixels) {
  OnEachTarget([](cv::RNG& random) {
    const Case c(random, random.uniform(3, 100));
    const auto contrast = [&](int plane, int cell) {
      return std::abs(c.Residual(plane, cell)) + std::abs(c.Residual(kPlaneU, cell)) +
             std::abs(c.Residual(kPlaneV, cell));
    };
    cv::Mat_<double> largest(kCellsPerSide, kCellsPerSide, 0.0);
    for (int at = 0; at < kLumaValues; ++at)
      largest(at % kCells / 8, at % 8) += contrast(at / kCells, at % kCells) / 4;
    cv::dilate(largest, largest, {});
    const PixelBits solid = FindSolidPixels(c.fit.residual);
    for (int at = 0; at < kLumaValues; ++at) {
      const double excess = contrast(at / kCells, at % kCells) -
                            std::max(0.6 * largest(at % kCells / 8, at % 8), 10.0);
      ASSERT_TRUE(std::abs(excess) < 0.2 || Has(solid[at / kCells], at) == (excess > 0)) << at;
    }
  });
}

TEST(Kernels, WindowColumns) {
  OnEachTarget([](cv::RNG& random) {
    const auto sample = Random<TileSample>(random, -128, 127);
    std::array<TileVector, 2> columns = {UnitVector(random), {}};
    WidenSample(sample, columns[1]);
    const std::array<float, 2> weights = {random.uniform(-2.F, 2.F), random.uniform(-9.F, 9.F)};
    std::array<float, 2> products{};
    TileVector combined;
    TileVector cleaned = columns[1];
    const CellBits missing = RandomCells(random);
    const float loading = random.uniform(-9000.F, 9000.F);
    DotColumns(columns[0], columns, products.data());
    CombineColumns(columns, weights.data(), combined);
    const float change =
        RemoveSparsePart(sample, missing, std::span(columns).first(1), &loading, 100, cleaned);
    std::array<double, 3> sums{};
    for (int at = 0; at < kTileValues; ++at) {
      const double u = columns[0][at];
      const double x = sample[at] * kLevel;
      const double low = std::clamp(loading * u / kBasisOne, -1016.0, 1016.0);
      const double limit = Has(missing, at) ? 0 : 100;
      ASSERT_NEAR(combined[at], weights[0] * u + weights[1] * x, 0.51);
      ASSERT_NEAR(cleaned[at], std::clamp(x, low - limit, low + limit), 0.7);
      sums = {sums[0] + u * u, sums[1] + u * x, sums[2] + std::pow(cleaned[at] - x, 2)};
    }
    EXPECT_FLOAT_EQ(products[0], sums[0]);
    EXPECT_FLOAT_EQ(products[1], sums[1]);
    EXPECT_FLOAT_EQ(change, sums[2]);
  });
}

TEST(Kernels, CentreSamples) {
  OnEachTarget([](cv::RNG& random) {
    std::vector<TileSample> samples(random.uniform(4, kMaxWindow + 1));
    for (TileSample& sample : samples) sample = Random<TileSample>(random, -60, 127);
    std::vector<TileSample> centred(samples.size());
    CentreSamples(samples, centred.data());
    for (int at = 0; at < kTileValues; ++at) {
      double mean = 0;
      for (const TileSample& sample : samples)
        mean += sample[at] / static_cast<double>(samples.size());
      ASSERT_NEAR(centred.back()[at], std::clamp(samples.back()[at] - mean, -128.0, 127.0), 0.6);
    }
  });
}

TEST(Kernels, Planes) {
  OnEachTarget([](cv::RNG& random) {
    const int blocks = random.uniform(1, 10);
    const int step = random.uniform(1, 9);
    cv::Mat_<uint8_t> plane(17, 64 * (blocks + 2));
    random.fill(plane, cv::RNG::UNIFORM, 0, 256);
    const BitMask bits = BitMask::FromImage(plane > 127);
    cv::Mat_<uint8_t> median;
    cv::medianBlur(plane > 127, median, 3);
    std::vector<uint8_t> smooth(plane.cols);
    BitMask results({64 * blocks, 2});
    SmoothRow(&plane(8, 64), plane.cols, step, blocks, smooth.data());
    ThresholdRow(&plane(0, 0), &plane(1, 0), &plane(2, 0), blocks, results.Row(0));
    MajorityRow(bits.Row(0) + 1, bits.Row(1) + 1, bits.Row(2) + 1, blocks, results.Row(1));
    for (int x = 0; x < results.width(); ++x) {
      double mean = 0;
      for (const int down : {-1, 0, 1}) {
        for (const int right : {-1, 0, 1})
          mean += plane(8 + down * step, 64 + x + right * step) * (2 - down * down) *
                  (2 - right * right) / 16.0;
      }
      ASSERT_NEAR(smooth[x], mean, 1.01);
      ASSERT_EQ(results.Get(x, 0), (plane(0, x) + plane(1, x) + 1) / 2 > plane(2, x));
      ASSERT_EQ(results.Get(x, 1), median(1, 64 + x) != 0);
    }
    cv::Mat pattern;
    plane({7, 1, kTileSide, kTileSide}).convertTo(pattern, CV_16S);
    cv::Mat block;
    plane({3, 0, kTileSide, kTileSide}).convertTo(block, CV_16S);
    const BlockSums sums = MatchBlock(&plane(0, 3), plane.cols, pattern.ptr<int16_t>());
    EXPECT_EQ(sums.plain, cv::sum(block)[0]);
    EXPECT_EQ(sums.square, block.dot(block));
    EXPECT_EQ(sums.cross, block.dot(pattern));
  });
}

}  // namespace
}  // namespace rankmask
