#include "solvers/kernels/watch.h"

#include "solvers/kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/kernels/watch.cc"
#include <hwy/foreach_target.h>

#include "solvers/kernels/cells-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {

namespace {

constexpr float kMovedVariances = 9;
// A stream of traffic covers a cell without stopping on it, and its gaps turn the clock back.
constexpr float kMovingPace = 0.5F;
constexpr float kClearPace = -8;
// A ghost on water or leaves never rests, so time in the mask settles a cell too.
constexpr float kSettledSeconds = 2;

}  // namespace

HWY_FLATTEN WatchVerdict WatchCells(const TileFit& fit, const TileNoise& noise,
                                    const WatchRule& rule, TileWatch& watch) {
  Cells<int16_t> luma;
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    StoreShorts(ShapeOf(fit.pixels, cell).sum, &luma[cell]);
  }
  const Floats elapsed = Float(rule.elapsed_seconds);
  WatchVerdict verdict{};
  for (int cell = 0; cell < kCells; cell += kFloatLanes) {
    const std::array<Floats, 3> now = {
        LoadFloats(&luma[cell]) * Float(1 / kCellLevel),
        LoadFloats(&fit.pixels[kPlaneU * kCells + cell]) * Float(1 / kLevel),
        LoadFloats(&fit.pixels[kPlaneV * kCells + cell]) * Float(1 / kLevel)};
    const std::array<Floats, 3> before = {LoadFloats(&watch.resting[0][cell]),
                                          LoadFloats(&watch.resting[1][cell]),
                                          LoadFloats(&watch.resting[2][cell])};
    const Floats moved = Square(now[0] - before[0]) / (LoadVariance(&noise.luma[cell]) + Float(9)) +
                         SquaredLength(now[1] - before[1], now[2] - before[2]) /
                             (LoadVariance(&noise.chroma[cell]) + Float(4));
    const auto masked = FloatsIn(rule.masked, cell);
    const auto resting = hn::And(masked, moved < Float(kMovedVariances));
    HWY_UNROLL(3)
    for (int channel = 0; channel < 3; ++channel) {
      StoreFloats(hn::IfThenElse(resting, before[channel], now[channel]),
                  &watch.resting[channel][cell]);
    }
    const Floats still_ms = hn::IfThenElseZero(
        resting, hn::MulAdd(elapsed, Float(1000), LoadFloats(&watch.still_ms[cell])));
    StoreFloats(still_ms, &watch.still_ms[cell]);
    const Floats pace = hn::IfThenElse(
        masked, hn::IfThenElse(resting, Float(1), Float(kMovingPace)), Float(kClearPace));
    const Floats held =
        hn::Max(hn::MulAdd(pace, elapsed, LoadFloats(&watch.held_seconds[cell])), Float(0));
    StoreFloats(held, &watch.held_seconds[cell]);
    verdict.settled |= BitsOf(kFloat, hn::Or(still_ms >= Float(1000 * rule.still_seconds),
                                             held > Float(kSettledSeconds)))
                       << cell;
    verdict.moving |= BitsOf(kFloat, hn::AndNot(resting, masked)) << cell;
    verdict.expired |= BitsOf(kFloat, held >= Float(rule.hold_seconds)) << cell;
    verdict.active |= !hn::AllFalse(kFloat, held > Float(0));
  }
  verdict.settled &= rule.masked;
  verdict.expired &= rule.masked;
  return verdict;
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankmask {

HWY_EXPORT(WatchCells);
WatchVerdict WatchCells(const TileFit& fit, const TileNoise& noise, const WatchRule& rule,
                        TileWatch& watch) {
  return HWY_DYNAMIC_DISPATCH(WatchCells)(fit, noise, rule, watch);
}

}  // namespace rankmask
#endif
