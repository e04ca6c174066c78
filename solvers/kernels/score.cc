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

}  // namespace

HWY_FLATTEN CellBits ScoreCells(const TileFit& fit, const TileWeights& weights,
                                const ScoreRule& rule, CellBits excluded, Cells<uint8_t>& scores) {
  static_assert(kCellLevel * kWeightOne / 256 / kMostScoreScale == kScoreUnit);
  const Shorts scale = Short(static_cast<int>(32767 * rule.scale / kMostScoreScale));
  const auto score = [&](Shorts size, const uint8_t* weight) HWY_ATTR {
    return hn::MulFixedPoint15(size, hn::MulFixedPoint15(hn::ShiftLeft<7>(LoadShorts(weight)), scale));
  };
  const Shorts brighter = Short(static_cast<int>(std::min(rule.brighter, 8.0F) * kChangeOne));
  CellBits raised = 0;
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const CellResidual r = ResidualOf(fit, weights, cell);
    const Shorts other = Length(score(r.chroma, &weights.chroma[cell]), score(r.texture, &weights.texture[cell]));
    // Luma counts in full where no shadow could explain it, in 256ths.
    const Shorts too_dark = (hn::Neg(hn::Max(r.change, Short(-256))) - Short(P(sdepth, 0.4) * kChangeOne));
    const Shorts doubt = hn::Max(hn::Max(too_dark, Short(0)) * Short(P(sedge, 6)), (hn::Min(other, Short(256)) - Short(P(sev0, 1) * kScoreUnit)) * Short(P(sev, 6)));
    const Shorts share = hn::IfThenElse(r.change > brighter, Short(255), hn::Clamp(doubt, Short(0), Short(255 - P(skeep, 0.3) * 256)) + Short(P(skeep, 0.3) * 256));
    const Shorts luma = hn::MulFixedPoint15(score(r.luma, &weights.luma[cell]), hn::ShiftLeft<7>(share));
    const Shorts z = hn::IfThenZeroElse(ShortsIn(excluded, cell), Length(luma, other));
    raised |= BitsOf(kShort, z > Short(P(rawt, 3.5) * kScoreUnit)) << cell;
    StoreShorts(hn::Min(z, Short(P(cap, 7) * kScoreUnit)), &scores[cell]);
  }
  return raised;
}

float WeighCells(const TileNoise& noise, const TileBytes& mean, TileWeights& weights) {
  Floats least = Float(1e6F);
  const Floats lf = Float(P(lfloor, 2.5) * P(lfloor, 2.5)), lrel = Float(P(lrel, 0.03)),
               cf = Float(P(cfloor, 2) * P(cfloor, 2)), tf = Float(P(tfloor, 2) * P(tfloor, 2)),
               blinkw = Float(P(blink, 10) / 32768), nl = Float(P(nl, 0.45)), nc = Float(P(nc, 0.6)),
               nt = Float(P(nt, 0.7));
  for (int cell = 0; cell < kCells; cell += kFloatLanes) {
    const Floats one =
        Float(kWeightOne) / hn::MulAdd(LoadFloats(&noise.blink[cell]), blinkw, Float(1));
    const Floats luma =
        LoadVariance(&noise.luma[cell]) * nl + lf + Square(lrel * LoadFloats(&mean[cell]));
    const Floats level = (LoadFloats(&mean[cell]) + LoadFloats(&mean[3 * kCells + cell])) * Float(0.5F) - Float(kBlackLevel);
    StoreFloats(Float(724) * hn::ApproximateReciprocalSqrt(hn::Max(level, Float(8))), &weights.darkness[cell]);
    least = hn::Min(least, luma);
    StoreFloats(one * hn::ApproximateReciprocalSqrt(luma), &weights.luma[cell]);
    StoreFloats(one * hn::ApproximateReciprocalSqrt(LoadVariance(&noise.chroma[cell]) * nc + cf),
                &weights.chroma[cell]);
    StoreFloats(one * hn::ApproximateReciprocalSqrt(LoadVariance(&noise.texture[cell]) * nt + tf),
                &weights.texture[cell]);
  }
  return hn::GetLane(hn::MinOfLanes(kFloat, least));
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
float WeighCells(const TileNoise& noise, const TileBytes& mean, TileWeights& weights) {
  return HWY_DYNAMIC_DISPATCH(WeighCells)(noise, mean, weights);
}

}  // namespace rankmask
#endif
