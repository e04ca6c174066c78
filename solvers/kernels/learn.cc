#include "solvers/kernels/learn.h"


#include "solvers/kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/kernels/learn.cc"
#include <hwy/foreach_target.h>

#include "solvers/kernels/cells-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {
namespace {

constexpr int kFineBits = 7;  // The mean is kept in 128ths of a level.

HWY_INLINE Shorts Fine(Shorts eighths) { return hn::ShiftLeft<kFineBits - kLevelBits>(eighths); }

HWY_INLINE Shorts LoadFineMean(const TileBytes& mean, const TileMemory& memory, int at) {
  return hn::Add(hn::ShiftLeft<kFineBits>(LoadShorts(&mean[at])),
                 LoadShorts(&memory.mean_fraction[at]));
}

HWY_INLINE void StoreFineMean(Shorts fine, TileBytes& mean, TileMemory& memory, int at) {
  const Shorts whole = hn::ShiftRight<kFineBits>(hn::SaturatedAdd(fine, Short(64)));
  StoreShorts(whole, &mean[at]);
  StoreShorts(hn::Sub(fine, hn::ShiftLeft<kFineBits>(whole)), &memory.mean_fraction[at]);
}

HWY_INLINE void StoreVariance(Floats variance, int16_t* deviation) {
  StoreFloats(hn::Mul(hn::Sqrt(variance), Float(kNoiseLevel)), deviation);
}

}  // namespace

void SeedCells(const TileFit& fit, CellBits cells, TileBytes& mean,
               TileMemory& memory) {
  // A quarter of 1 / gain, as a share of 32768.
  const Shorts unlight = Short(static_cast<int>(8191 / std::max(fit.gain, 0.25F)));
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const auto chosen = ShortsIn(cells, cell);
    for (int at = cell; at < kTileValues; at += kCells) {
      const Shorts old = LoadFineMean(mean, memory, at);
      const Shorts difference = hn::Sub(LoadShorts(&fit.pixels[at]), LoadShorts(&fit.lit_mean[at]));
      const Shorts step = hn::MulFixedPoint15(hn::ShiftLeft<2>(difference), unlight);
      const Shorts moved = hn::Clamp(hn::Add(hn::ShiftRight<kFineBits - kLevelBits>(old), step),
                                     Short(0), Short(255 << kLevelBits));
      StoreFineMean(hn::IfThenElse(chosen, Fine(moved), old), mean, memory, at);
    }
    StoreShorts(hn::IfThenElse(chosen, Short(1), LoadShorts(&memory.samples[cell])),
                &memory.samples[cell]);
  }
  // One frame shows no noise, but detail is where noise and small motions will show.
  Cells<int16_t> slopes;
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const CellShape shape = ShapeOf(fit.pixels, cell);
    StoreShorts(Length(hn::Abs(shape.across), hn::Abs(shape.down)), &slopes[cell]);
  }
  Cells<float> detail;
  Floats total = Float(0);
  for (int cell = 0; cell < kCells; cell += kFloatLanes) {
    const Floats slope = Square(LoadFloats(&slopes[cell]) * Float(1 / kCellLevel));
    StoreFloats(slope, &detail[cell]);
    total = hn::Add(total, hn::Sqrt(slope));
  }
  DotProduct steps;  // Between rows of chroma, whose noise need not follow that of luma.
  for (int at = kLumaValues; at < kTileValues - 2 * kCellsPerSide; at += kShortLanes) {
    if (at % kCells >= kCells - 2 * kCellsPerSide) continue;
    steps.Add(
        hn::Abs(hn::Sub(LoadShorts(&fit.pixels[at]), LoadShorts(&fit.pixels[at + kCellsPerSide]))),
        Short(1));
  }
  const Floats grain = Square(Float(steps.Total() / (kLevel * 2 * (kCells - 2 * kCellsPerSide))));
  const Floats typical = Square(hn::SumOfLanes(kFloat, total) * Float(1.0F / kCells));
  for (int cell = 0; cell < kCells; cell += kFloatLanes) {
    const Floats guess = hn::MulAdd(LoadFloats(&detail[cell]), Float(P(seedown, 0.5)),
                                    typical * Float(P(seedtile, 0.5)));
    const auto seed = [&](Floats variance, int16_t* deviation) HWY_ATTR {
      StoreVariance(hn::IfThenElse(FloatsIn(cells, cell), variance, LoadVariance(deviation)),
                    deviation);
    };
    seed(guess * Float(P(seedl, 0.4)), &memory.noise.luma[cell]);
    seed(grain * Float(P(seedc, 1)), &memory.noise.chroma[cell]);
    seed(guess * Float(P(seedt, 0.5)), &memory.noise.texture[cell]);
  }
}

HWY_FLATTEN void LearnCells(const TileFit& fit, const TileWeights& weights, const LearnRule& rule, TileBytes& mean,
                            TileMemory& memory) {
  std::array<Cells<int16_t>, 3> sizes;
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const CellResidual r = ResidualOf(fit, weights, cell);
    StoreShorts(r.luma, &sizes[0][cell]);
    StoreShorts(r.chroma, &sizes[1][cell]);
    StoreShorts(r.texture, &sizes[2][cell]);
  }
  Cells<int16_t> rates;
  const Floats slowest = Float(rule.slowest_rate);
  for (int cell = 0; cell < kCells; cell += kFloatLanes) {
    const auto hidden = FloatsIn(rule.hidden, cell);
    const auto square = [&](int part) HWY_ATTR { return Square(LoadFloats(&sizes[part][cell]) * Float(1 / kCellLevel)); };
    // A change that is too faint for the mask, as a shadow is, must not sway a young model.
    const Floats luma = square(0);
    const Floats usual = (LoadVariance(&memory.noise.luma[cell]) + Float(9)) * Float(P(robust, 6));
    const Floats weight = hn::IfThenZeroElse(hidden, usual / hn::Max(usual, luma));
    const Floats samples = LoadFloats(&memory.samples[cell]) + hn::IfThenZeroElse(hidden, Float(1));
    StoreFloats(samples, &memory.samples[cell]);
    const Floats young = weight / hn::Max(samples, Float(1));
    StoreFloats(hn::IfThenZeroElse(hidden, hn::Max(young, slowest * Float(P(mrate, 1)))) * Float(32767 / std::max(fit.gain, 1.0F)), &rates[cell]);
    const Floats rate = hn::IfThenZeroElse(hidden, hn::Max(young, slowest * Float(P(nrate, 1))));
    const auto learn = [&](Floats now, float floor, int16_t* deviation) HWY_ATTR {
      const Floats variance = LoadVariance(deviation);
      const Floats seen = hn::Min(now, (variance + Float(floor)) * Float(rule.clip));
      StoreVariance(hn::MulAdd(rate, seen - variance, variance), deviation);
    };
    learn(luma, 9, &memory.noise.luma[cell]);
    learn(square(1), 4, &memory.noise.chroma[cell]);
    learn(square(2), 2, &memory.noise.texture[cell]);
    const Floats blink = LoadFloats(&memory.noise.blink[cell]);
    const Floats blinked = hn::IfThenElseZero(FloatsIn(rule.blinked, cell), Float(32767));
    StoreFloats(hn::MulAdd(slowest * Float(P(brate, 1)), blinked - blink, blink),
                &memory.noise.blink[cell]);
  }
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const Shorts rate = LoadShorts(&rates[cell]);
    HWY_UNROLL(6)
    for (int plane = 0; plane < kPlanes; ++plane) {
      const int at = plane * kCells + cell;
      const Shorts old = LoadFineMean(mean, memory, at);
      const Shorts lit = Fine(LoadShorts(&fit.lit_mean[at]));
      const Shorts relit = old + Scale(lit - old, rule.light_rate);
      const Shorts step = hn::MulFixedPoint15(Fine(LoadShorts(&fit.pixels[at])) - lit, rate);
      StoreFineMean(hn::Max(hn::SaturatedAdd(relit, step), Short(0)), mean, memory, at);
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
        hn::MulFixedPoint15(deviation, Short(P(sclip, 3) * 32768 * kLevel / kNoiseLevel)));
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

HWY_EXPORT(SeedCells);
void SeedCells(const TileFit& fit, CellBits cells, TileBytes& mean, TileMemory& memory) { HWY_DYNAMIC_DISPATCH(SeedCells)(fit, cells, mean, memory); }

HWY_EXPORT(LearnCells);
void LearnCells(const TileFit& fit, const TileWeights& weights, const LearnRule& rule, TileBytes& mean, TileMemory& memory) { HWY_DYNAMIC_DISPATCH(LearnCells)(fit, weights, rule, mean, memory); }

HWY_EXPORT(TakeSample);
TileEnergy TakeSample(const TileFit& fit, const TileNoise& noise, CellBits hidden,
                      TileSample& sample) { return HWY_DYNAMIC_DISPATCH(TakeSample)(fit, noise, hidden, sample); }

}  // namespace rankmask
#endif
