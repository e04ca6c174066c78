#include "solvers/penalties/surrogate.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "solvers/penalties/families.h"

namespace rankmask {
namespace {

class SurrogateTest : public testing::TestWithParam<std::string> {
 protected:
  double Draw() { return std::exp(std::uniform_real_distribution(-4.6, 3.5)(random_)); }

  const Penalty& penalty_ = SurrogatePenalty(GetParam());
  std::mt19937 random_{7};
};

TEST_P(SurrogateTest, ValueIsTheIntegralOfTheSlope) {
  EXPECT_EQ(penalty_.Value(0), 0);
  // Substituting s = t^2 tames the slopes that are infinite at 0.
  constexpr double kStep = 1e-4;
  double integral = 0;
  for (int step = 1; step <= 30000; ++step) {
    const double t = (step - 0.5) * kStep;
    integral += penalty_.Slope(t * t) * 2 * t * kStep;
    ASSERT_NEAR(penalty_.Value(std::pow(step * kStep, 2)), integral, 2e-4) << t * t;
  }
}

TEST_P(SurrogateTest, SlopeIsTheNumericDerivativeAndASupergradient) {
  for (int trial = 0; trial < 500; ++trial) {
    const double s = Draw();
    const double slope = penalty_.Slope(s);
    EXPECT_NEAR(slope, (penalty_.Value(s + 1e-7) - penalty_.Value(s - 1e-7)) / 2e-7, 1e-5) << s;
    const double other = Draw();
    EXPECT_LE(penalty_.Value(other), penalty_.Value(s) + slope * (other - s) + 1e-12);
  }
}

TEST_P(SurrogateTest, NoPointOfAGridBeatsTheProximalMap) {
  constexpr int kPoints = 1000;
  for (int trial = 0; trial < 500; ++trial) {
    const double s = Draw();
    const double weight = Draw();
    const auto objective = [&](double x) {
      return (x - s) * (x - s) / 2 + weight * penalty_.Value(x);
    };
    const double found = penalty_.Proximal(s, weight);
    ASSERT_GE(found, 0);
    double best = objective(0);
    for (int i = 1; i <= kPoints; ++i) best = std::min(best, objective(s * i / kPoints));
    EXPECT_LE(objective(found), best + 1e-12) << "s " << s << ", weight " << weight;
  }
}

TEST_P(SurrogateTest, ShrinkageCutsAtOneAndKeepsTheOrder) {
  const Shrinkage shrink = MakeShrinkage(GetParam());
  EXPECT_EQ(penalty_.Proximal(0.9999, UnitThresholdWeight(penalty_)), 0);
  EXPECT_GT(shrink(1.0001, 0), 0);
  double previous = 0;
  for (int step = 0; step < 1000; ++step) {
    const double s = step / 100.0;
    const double shrunk = shrink(s, 0);
    EXPECT_GE(shrunk, previous);
    EXPECT_LE(shrunk, s);
    EXPECT_LE(shrink(s, 3), shrunk);
    previous = shrunk;
  }
  EXPECT_NEAR(shrink(1e9, 0), 1e9, 1.001);
}

INSTANTIATE_TEST_SUITE_P(All, SurrogateTest, testing::ValuesIn(SurrogateNames()),
                         [](const auto& info) {
                           std::string name = info.param;
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

TEST(Families, MatchThePublishedFormulas) {
  constexpr double kS = 1.7;
  constexpr double kG = 3;
  EXPECT_NEAR(GemanPenalty::Nncrpca(kG).Value(kS), (1 + kG) * kS / (1 + kG * kS), 1e-12);
  EXPECT_NEAR(GemanPenalty::GammaNorm(kG).Value(kS), (1 + kG) * kS / (kG + kS), 1e-12);
  EXPECT_NEAR(LogPenalty::LogDet(kG).Value(kS), std::log(kS + kG) - std::log(kG), 1e-12);
  EXPECT_NEAR(LogPenalty::Logarithm(kG).Value(kS), std::log(kG * kS + 1) / std::log(kG + 1), 1e-12);
  EXPECT_NEAR(ExponentialPenalty::Laplace(kG).Value(kS), 1 - std::exp(-kS / kG), 1e-12);
  EXPECT_NEAR(ExponentialPenalty::Etp(kG).Value(kS), (1 - std::exp(-kG * kS)) / (1 - std::exp(-kG)),
              1e-12);
  EXPECT_NEAR(TaperedPenalty::Scad(kG).Value(kS), (2 * kG * kS - kS * kS - 1) / (2 * (kG - 1)),
              1e-12);
  EXPECT_NEAR(TaperedPenalty::Mcp(kG).Value(kS), kS - kS * kS / (2 * kG), 1e-12);
  EXPECT_EQ(TaperedPenalty::CappedL1(1).Value(kS), 1);
}

TEST(Families, TheDefaultHasTheWeightThatTheClosedFormGives) {
  // A threshold of sqrt(2 tau) - theta / 2 = 1, with theta = 0.5 and a height of 1.5.
  EXPECT_NEAR(UnitThresholdWeight(SurrogatePenalty("nncrpca")), 1.25 * 1.25 / 2 / 1.5, 1e-12);
}

}  // namespace
}  // namespace rankmask
