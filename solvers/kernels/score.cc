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
  const CellResiduals residuals(fit);
  CellBits raised = 0;
  const Floats cap = Float(P(cap, 7) * kScoreUnit), rawt = Float(P(rawt, 4) * kScoreUnit),
               sdepth = Float(rule.shadow), sedge = Float(1 / P(sedge, 0.15)),
               skeep = Float(P(skeep, 0.3)), sev = Float(P(sev, 0.1) / (kWeightOne * kWeightOne)),
               bright = Float(rule.brighter), scale = Float(rule.scale * kScoreUnit / kWeightOne);
  for (int cell = 0; cell < kCells; cell += kFloatLanes) {
    const CellResidual r = residuals.At(cell);
    const Floats other = r.chroma * Square(LoadFloats(&weights.chroma[cell])) +
                         r.texture * Square(LoadFloats(&weights.texture[cell]));
    // 0 within the range of shadows, 1 outside.
    const Floats outside = hn::Max(hn::Neg(r.change + sdepth) * sedge,
                                   hn::IfThenElseZero(r.change > bright, Float(1)));
    const Floats weight = hn::Min(skeep + hn::Max(outside, other * sev), Float(1));
    const Floats z =
        hn::Sqrt(Square(r.luma * weight * LoadFloats(&weights.luma[cell])) + other) * scale;
    const Floats kept = hn::IfThenZeroElse(FloatsIn(excluded, cell), z);
    raised |= BitsOf(kFloat, kept > rawt) << cell;
    StoreFloats(hn::Min(kept, cap), &scores[cell]);
  }
  return raised;
}

float WeighCells(const TileNoise& noise, const TileBytes& mean, TileWeights& weights) {
  Floats least = Float(1e6F);
  const Floats lf = Float(P(lfloor, 3) * P(lfloor, 3)), lrel = Float(P(lrel, 0.03)),
               cf = Float(P(cfloor, 2) * P(cfloor, 2)), tf = Float(P(tfloor, 2) * P(tfloor, 2)),
               blinkw = Float(P(blink, 5) / 32768), nl = Float(P(nl, 1)), nc = Float(P(nc, 1)),
               nt = Float(P(nt, 1));
  for (int cell = 0; cell < kCells; cell += kFloatLanes) {
    const Floats one =
        Float(kWeightOne) / hn::MulAdd(LoadFloats(&noise.blink[cell]), blinkw, Float(1));
    const Floats luma =
        LoadVariance(&noise.luma[cell]) * nl + lf + Square(lrel * LoadFloats(&mean[cell]));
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
