#include "solvers/kernels/fit.h"

#include <algorithm>

#include "solvers/kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/kernels/fit.cc"
#include <hwy/foreach_target.h>

#include "solvers/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {
namespace {

// Gains count 4096ths, so that with levels shifted up by 6 bits a rounded high product is in
// eighths of a level.
constexpr float kGainOne = 4096;
constexpr int kGainShift = 6;

constexpr float kMostSpreads = 3;
constexpr float kRidge = 50;
constexpr float kLeastRidge = 0.02F;

// Where the middle of each cell lies in its tile, from 0 to 32768.
constexpr Cells<int16_t> CellPositions(bool vertical) {
  Cells<int16_t> positions{};
  for (int cell = 0; cell < kCells; ++cell) {
    const int index = vertical ? cell / kCellsPerSide : cell % kCellsPerSide;
    positions[cell] = static_cast<int16_t>((2 * index + 1) * (32768 / kTileSide));
  }
  return positions;
}

HWY_INLINE Shorts Fixed(float value, float one) { return Short(static_cast<int>(value * one)); }

HWY_INLINE Shorts Between(Shorts from, Shorts to, Shorts share) {
  return hn::Add(from, hn::MulFixedPoint15(hn::Sub(to, from), share));
}

}  // namespace

HWY_FLATTEN void SubtractLitMean(const TilePixels& pixels, const TileBytes& mean,
                                 const TileLight& light, TileFit& fit) {
  static constexpr Cells<int16_t> kAcross = CellPositions(false);
  static constexpr Cells<int16_t> kDown = CellPositions(true);
  const Shorts top_left = Fixed(light.gain[0], kGainOne);
  const Shorts top_right = Fixed(light.gain[1], kGainOne);
  const Shorts bottom_left = Fixed(light.gain[2], kGainOne);
  const Shorts bottom_right = Fixed(light.gain[3], kGainOne);
  const Shorts chroma_gain = Fixed(light.chroma_gain, kGainOne);
  const Shorts luma_offset = Fixed(kBlackLevel + light.offset, kLevel);
  const Shorts u_offset = Fixed(128 + light.u_offset, kLevel);
  const Shorts v_offset = Fixed(128 + light.v_offset, kLevel);
  fit.gain = (light.gain[0] + light.gain[1] + light.gain[2] + light.gain[3]) / 4;
  const TilePixels source = pixels;  // A copy cannot alias the stores below.
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const Shorts across = LoadShorts(&kAcross[cell]);
    const Shorts gain =
        Between(Between(top_left, top_right, across), Between(bottom_left, bottom_right, across),
                LoadShorts(&kDown[cell]));
    ForEachPlane(source, cell, [&](int plane, Shorts x) HWY_ATTR {
      const int at = plane * kCells + cell;
      const bool luma = plane < kLumaPlanes;
      const Shorts level = hn::Sub(LoadShorts(&mean[at]), Short(luma ? kBlackLevel : 128));
      Shorts lit = hn::MulFixedPoint15(hn::ShiftLeft<kGainShift>(level), luma ? gain : chroma_gain);
      lit = hn::Add(lit, luma ? luma_offset : plane == kPlaneU ? u_offset : v_offset);
      lit = hn::Clamp(lit, Short(0), Short(255 << kLevelBits));
      x = hn::ShiftLeft<kLevelBits>(x);
      StoreShorts(x, &fit.pixels[at]);
      StoreShorts(lit, &fit.lit_mean[at]);
      StoreShorts(hn::Sub(x, lit), &fit.residual[at]);
    });
  }
}

void SubtractBasis(std::span<const TileVector> basis, const float* spreads, CellBits excluded,
                   TileVector& residual) {
  for (size_t k = 0; k < basis.size(); ++k) {
    const TileVector& vector = basis[k];
    DotProduct along;
    float seen = 1;
    if (excluded == 0) {
      HWY_UNROLL(4)
      for (int at = 0; at < kTileValues; at += kShortLanes) {
        along.Add(LoadShorts(&vector[at]), LoadShorts(&residual[at]));
      }
    } else {
      DotProduct length;
      for (int cell = 0; cell < kCells; cell += kShortLanes) {
        const auto left_out = ShortsIn(excluded, cell);
        HWY_UNROLL(6)
        for (int plane = 0; plane < kPlanes; ++plane) {
          const int at = plane * kCells + cell;
          const Shorts weighted = hn::IfThenZeroElse(left_out, LoadShorts(&vector[at]));
          along.Add(weighted, LoadShorts(&residual[at]));
          length.Add(weighted, weighted);
        }
      }
      seen = length.Total() / (kBasisOne * kBasisOne);
    }
    const float spread = std::max(spreads[k], 1e-3F);
    const float limit = std::min(kMostSpreads * spread * kLevel, 32767.0F);
    const float coefficient =
        along.Total() / (kBasisOne * (seen + kLeastRidge + kRidge / (spread * spread)));
    const Shorts scale = Short(static_cast<int>(std::clamp(coefficient, -limit, limit)));
    HWY_UNROLL(4)
    for (int at = 0; at < kTileValues; at += kShortLanes) {
      const Shorts explained = hn::MulFixedPoint15(LoadShorts(&vector[at]), scale);
      StoreShorts(hn::Sub(LoadShorts(&residual[at]), explained), &residual[at]);
    }
  }
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankmask {

HWY_EXPORT(SubtractLitMean);
void SubtractLitMean(const TilePixels& pixels, const TileBytes& mean, const TileLight& light,
                     TileFit& fit) {
  HWY_DYNAMIC_DISPATCH(SubtractLitMean)(pixels, mean, light, fit);
}

HWY_EXPORT(SubtractBasis);
void SubtractBasis(std::span<const TileVector> basis, const float* spreads, CellBits excluded,
                   TileVector& residual) {
  HWY_DYNAMIC_DISPATCH(SubtractBasis)(basis, spreads, excluded, residual);
}

}  // namespace rankmask
#endif
