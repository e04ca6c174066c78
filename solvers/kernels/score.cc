#include "solvers/kernels/score.h"

#include "solvers/kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/kernels/score.cc"
#include <hwy/foreach_target.h>

#include "solvers/kernels/cells-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {
namespace {

constexpr float kWeightOne = 512;

// A shadow takes up to this share of the light, and keeps the colour and the texture.
constexpr float kDeepestShadow = 0.4F;
// Luma that a shadow could explain counts for this share, since a grey object looks the same.
constexpr float kShadowCredit = 0.3F;

// The share of a luma residual that counts, in 256ths. `other` is the score of colour and texture.
HWY_INLINE Shorts LumaShare(Shorts change, Shorts other, Shorts brighter) {
  constexpr int kLeast = static_cast<int>(kShadowCredit * 256);
  constexpr int kSteepness = 6;
  const Shorts too_dark = hn::Neg(hn::Clamp(change, Short(-256), Short(0))) -
                          Short(static_cast<int>(kDeepestShadow * kChangeOne));
  const Shorts altered = hn::Min(other, Short(256)) - Short(static_cast<int>(kScoreUnit));
  const Shorts doubt = hn::Max(too_dark, altered) * Short(kSteepness);
  return hn::IfThenElse(change > brighter, Short(255),
                        hn::Clamp(doubt + Short(kLeast), Short(kLeast), Short(255)));
}

}  // namespace

HWY_FLATTEN CellBits ScoreCells(const TileFit& fit, const TileWeights& weights,
                                const ScoreRule& rule, CellBits excluded, Cells<uint8_t>& scores) {
  static_assert(kCellLevel * kWeightOne / 256 / kMostScoreScale == kScoreUnit);
  const Shorts scale = Short(static_cast<int>(32767 * rule.scale / kMostScoreScale));
  const auto score = [&](Shorts size, const uint8_t* weight) HWY_ATTR {
    return hn::MulFixedPoint15(size,
                               hn::MulFixedPoint15(hn::ShiftLeft<7>(LoadShorts(weight)), scale));
  };
  const Shorts brighter = Short(static_cast<int>(std::min(rule.brighter, 8.0F) * kChangeOne));
  const float gain = fit.gain;  // A copy cannot alias the stores below.
  CellBits raised = 0;
  HWY_UNROLL(4)
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const CellResidual r = ResidualOf(fit, gain, weights, cell);
    const Shorts other =
        Length(score(r.chroma, &weights.chroma[cell]), score(r.texture, &weights.texture[cell]));
    const Shorts luma = hn::MulFixedPoint15(score(r.luma, &weights.luma[cell]),
                                            hn::ShiftLeft<7>(LumaShare(r.change, other, brighter)));
    const Shorts z = hn::IfThenZeroElse(ShortsIn(excluded, cell), Length(luma, other));
    raised |= BitsOf(kShort, z > Short(kRaisedScore)) << cell;
    StoreShorts(hn::Min(z, Short(kMostScore)), &scores[cell]);
  }
  return raised;
}

// Learned noise counts for about half its variance, as pooling cells averages it out. The floors,
// in grey levels, stand for what does not average out: compression, and small changes of light.
NoiseSummary WeighCells(const TileNoise& noise, const TileBytes& mean, TileWeights& weights) {
  constexpr float kLumaFloor = 2.5F;
  constexpr float kLumaFloorShare = 0.03F;  // Of the level.
  constexpr float kChromaFloor = 2;
  constexpr float kTextureFloor = 2;
  // A cell that blinks in one sample out of this many has its scores halved.
  constexpr float kBlinkPenalty = 7;
  const auto variance = [](const int16_t* deviation, float share, float floor) HWY_ATTR {
    return hn::MulAdd(LoadVariance(deviation), Float(share), Float(floor * floor));
  };
  Floats least = Float(1e6F);
  Floats blinks = Float(0);
  for (int cell = 0; cell < kCells; cell += kFloatLanes) {
    const Floats blink = LoadFloats(&noise.blink[cell]) * Float(1 / kBlinkOne);
    const Floats one = Float(kWeightOne) / hn::MulAdd(blink, Float(kBlinkPenalty), Float(1));
    const auto weigh = [&](Floats of, uint8_t* weight) HWY_ATTR {
      StoreFloats(one * hn::ApproximateReciprocalSqrt(of), weight);
    };
    const Floats level =
        (LoadFloats(&mean[cell]) + LoadFloats(&mean[kCells + cell]) +
         LoadFloats(&mean[2 * kCells + cell]) + LoadFloats(&mean[3 * kCells + cell])) *
        Float(0.25F);
    const Floats luma =
        variance(&noise.luma[cell], 0.45F, kLumaFloor) + Square(Float(kLumaFloorShare) * level);
    weigh(luma, &weights.luma[cell]);
    weigh(variance(&noise.chroma[cell], 0.6F, kChromaFloor), &weights.chroma[cell]);
    weigh(variance(&noise.texture[cell], 0.55F, kTextureFloor), &weights.texture[cell]);
    StoreFloats(
        Float(724) * hn::ApproximateReciprocalSqrt(hn::Max(level - Float(kBlackLevel), Float(8))),
        &weights.darkness[cell]);
    least = hn::Min(least, luma);
    blinks += blink;
  }
  return {hn::GetLane(hn::MinOfLanes(kFloat, least)),
          hn::GetLane(hn::SumOfLanes(kFloat, blinks)) / kCells};
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankmask {

HWY_EXPORT(ScoreCells);
CellBits ScoreCells(const TileFit& fit, const TileWeights& weights, const ScoreRule& rule,
                    CellBits excluded, Cells<uint8_t>& scores) {
  return HWY_DYNAMIC_DISPATCH(ScoreCells)(fit, weights, rule, excluded, scores);
}

HWY_EXPORT(WeighCells);
NoiseSummary WeighCells(const TileNoise& noise, const TileBytes& mean, TileWeights& weights) {
  return HWY_DYNAMIC_DISPATCH(WeighCells)(noise, mean, weights);
}

}  // namespace rankmask
#endif
