#include "solvers/kernels/learn.h"

#include "solvers/kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/kernels/learn.cc"
#include <hwy/foreach_target.h>

#include "solvers/kernels/cells-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {
namespace {

// Variances that even a spotless cell is allowed, so that its noise can start to grow.
constexpr float kLumaAllowance = 9;
constexpr float kChromaAllowance = 4;
constexpr float kTextureAllowance = 2;
// A young cell discounts a sample that is off by more than this many variances. So a change that
// is too faint for the mask, as a shadow is, does not sway it.
constexpr float kYoungClip = 6;

// Returns the rate at which each cell's mean should follow, as a share of 32768.
HWY_INLINE Cells<int16_t> LearnNoise(const TileFit& fit, const TileWeights& weights,
                                     const LearnRule rule, TileMemory& memory) {
  const float gain = fit.gain;
  std::array<Cells<int16_t>, 3> sizes;
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const CellResidual r = ResidualOf(fit, gain, weights, cell);
    StoreShorts(r.luma, &sizes[0][cell]);
    StoreShorts(r.chroma, &sizes[1][cell]);
    StoreShorts(r.texture, &sizes[2][cell]);
  }
  TileNoise& noise = memory.noise;
  Cells<int16_t> mean_rates;
  for (int cell = 0; cell < kCells; cell += kFloatLanes) {
    const auto square = [&](int part) HWY_ATTR {
      return Square(LoadFloats(&sizes[part][cell]) * Float(1 / kCellLevel));
    };
    const auto hidden = FloatsIn(rule.hidden, cell);
    const Floats samples = LoadFloats(&memory.samples[cell]) + hn::IfThenZeroElse(hidden, Float(1));
    StoreFloats(samples, &memory.samples[cell]);
    const Floats usual =
        (LoadVariance(&noise.luma[cell]) + Float(kLumaAllowance)) * Float(kYoungClip);
    const Floats young = usual / (hn::Max(usual, square(0)) * hn::Max(samples, Float(1)));
    const Floats mean_rate = hn::IfThenZeroElse(hidden, hn::Max(young, Float(rule.mean_rate)));
    StoreFloats(mean_rate * Float(32767 / std::max(gain, 1.0F)), &mean_rates[cell]);

    const Floats rate = hn::IfThenZeroElse(hidden, hn::Max(young, Float(rule.noise_rate)));
    const auto learn = [&](Floats now, float allowance, int16_t* deviation) HWY_ATTR {
      const Floats variance = LoadVariance(deviation);
      const Floats seen = hn::Min(now, (variance + Float(allowance)) * Float(rule.clip));
      StoreVariance(hn::MulAdd(rate, seen - variance, variance), deviation);
    };
    learn(square(0), kLumaAllowance, &noise.luma[cell]);
    learn(square(1), kChromaAllowance, &noise.chroma[cell]);
    learn(square(2), kTextureAllowance, &noise.texture[cell]);
    const Floats blink = LoadFloats(&noise.blink[cell]);
    const Floats blinked = hn::IfThenElseZero(FloatsIn(rule.blinked, cell), Float(kBlinkOne));
    StoreFloats(hn::MulAdd(Float(rule.noise_rate), blinked - blink, blink), &noise.blink[cell]);
  }
  return mean_rates;
}

}  // namespace

HWY_FLATTEN void LearnCells(const TileFit& fit, const TileWeights& weights, const LearnRule& rule,
                            TileBytes& mean, TileMemory& memory) {
  const Cells<int16_t> rates = LearnNoise(fit, weights, rule, memory);
  const float light_rate = rule.light_rate;
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const Shorts rate = LoadShorts(&rates[cell]);
    HWY_UNROLL(6)
    for (int plane = 0; plane < kPlanes; ++plane) {
      const int at = plane * kCells + cell;
      const Shorts old = LoadFineMean(mean, memory, at);
      const Shorts lit = Fine(LoadShorts(&fit.lit_mean[at]));
      const Shorts relit = old + Scale(lit - old, light_rate);
      const Shorts step = hn::MulFixedPoint15(Fine(LoadShorts(&fit.pixels[at])) - lit, rate);
      StoreFineMean(hn::Clamp(hn::SaturatedAdd(relit, step), Short(0), Short(255 << kFineBits)),
                    mean, memory, at);
    }
  }
}

HWY_FLATTEN TileEnergy TakeSample(const TileFit& fit, const TileNoise& noise, CellBits hidden,
                                  TileSample& sample) {
  DotProduct luma;
  DotProduct chroma;
  DotProduct unexplained;
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const Shorts deviation = hn::SaturatedAdd(
        hn::SaturatedAdd(LoadShorts(&noise.luma[cell]), LoadShorts(&noise.texture[cell])),
        Short(3 * kNoiseLevel));
    const Shorts limit = hn::IfThenZeroElse(
        ShortsIn(hidden, cell),
        hn::MulFixedPoint15(deviation, Short(static_cast<int>(3 * 32768 * kLevel / kNoiseLevel))));
    HWY_UNROLL(6)
    for (int plane = 0; plane < kPlanes; ++plane) {
      const int at = plane * kCells + cell;
      const Shorts residual = LoadShorts(&fit.residual[at]);
      const Shorts dense = hn::Clamp(residual, hn::Neg(limit), limit);
      const Shorts eighths =
          hn::Sub(hn::Sub(LoadShorts(&fit.pixels[at]), LoadShorts(&fit.lit_mean[at])),
                  hn::Sub(residual, dense));
      const auto whole = [](Shorts x) HWY_ATTR {
        return hn::MulFixedPoint15(x, Short(32768 >> kLevelBits));
      };
      const Shorts levels = whole(eighths);
      StoreShorts(levels, &sample[at]);
      (plane < kLumaPlanes ? luma : chroma).Add(levels, levels);
      const Shorts left = whole(dense);
      unexplained.Add(left, left);
    }
  }
  return {luma.Total() / kLumaValues, chroma.Total() / (kTileValues - kLumaValues),
          unexplained.Total() / kTileValues};
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankmask {

HWY_EXPORT(LearnCells);
void LearnCells(const TileFit& fit, const TileWeights& weights, const LearnRule& rule,
                TileBytes& mean, TileMemory& memory) {
  HWY_DYNAMIC_DISPATCH(LearnCells)(fit, weights, rule, mean, memory);
}

HWY_EXPORT(TakeSample);
TileEnergy TakeSample(const TileFit& fit, const TileNoise& noise, CellBits hidden,
                      TileSample& sample) {
  return HWY_DYNAMIC_DISPATCH(TakeSample)(fit, noise, hidden, sample);
}

}  // namespace rankmask
#endif
