#include "solvers/kernels/window.h"

#include <algorithm>

#include "solvers/kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/kernels/window.cc"
#include <hwy/foreach_target.h>

#include "solvers/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {

// Vectors sit in plain arrays: on Arm, std::array's constructor cannot inline that of a vector.

void WidenSample(const TileSample& sample, TileVector& column) {
  for (int at = 0; at < kTileValues; at += kShortLanes) {
    StoreShorts(hn::ShiftLeft<kLevelBits>(LoadShorts(&sample[at])), &column[at]);
  }
}

void DotColumns(const TileVector& column, std::span<const TileVector> others, float* products) {
  for (size_t j = 0; j < others.size(); ++j) {
    DotProduct product;
    HWY_UNROLL(24)
    for (int at = 0; at < kTileValues; at += kShortLanes) {
      product.Add(LoadShorts(&column[at]), LoadShorts(&others[j][at]));
    }
    products[j] = product.Total();
  }
}

void CombineColumns(std::span<const TileVector> columns, const float* weights, TileVector& result) {
  constexpr int kChains = 8;  // Enough independent sums to hide the latency of one.
  for (int at = 0; at < kTileValues; at += kChains * kFloatLanes) {
    Floats sums[kChains];
    HWY_UNROLL(8)
    for (Floats& sum : sums) sum = Float(0);
    for (size_t j = 0; j < columns.size(); ++j) {
      const Floats weight = Float(weights[j]);
      HWY_UNROLL(8)
      for (int chain = 0; chain < kChains; ++chain) {
        sums[chain] =
            hn::MulAdd(weight, LoadFloats(&columns[j][at + chain * kFloatLanes]), sums[chain]);
      }
    }
    HWY_UNROLL(8)
    for (int chain = 0; chain < kChains; ++chain) {
      // -32768 has no opposite, and would overflow a fixed-point product.
      StoreFloats(hn::Max(sums[chain], Float(-32767)), &result[at + chain * kFloatLanes]);
    }
  }
}

float RemoveSparsePart(const TileSample& sample, CellBits missing,
                       std::span<const TileVector> basis, const float* loadings, float threshold,
                       TileVector& column) {
  Shorts scales[kMaxRank];
  for (size_t k = 0; k < basis.size(); ++k) {
    scales[k] = Short(static_cast<int>(std::clamp(loadings[k], -32767.0F, 32767.0F)));
  }
  const Shorts largest = Short(127 << kLevelBits);
  DotProduct change;
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    Shorts low_rank[kPlanes];
    HWY_UNROLL(6)
    for (Shorts& low : low_rank) low = Short(0);
    for (size_t k = 0; k < basis.size(); ++k) {
      HWY_UNROLL(6)
      for (int plane = 0; plane < kPlanes; ++plane) {
        const Shorts vector = LoadShorts(&basis[k][plane * kCells + cell]);
        low_rank[plane] = hn::SaturatedAdd(low_rank[plane], hn::MulFixedPoint15(vector, scales[k]));
      }
    }
    const Shorts limit = hn::IfThenZeroElse(ShortsIn(missing, cell),
                                            Short(static_cast<int>(std::min(threshold, 4096.0F))));
    HWY_UNROLL(6)
    for (int plane = 0; plane < kPlanes; ++plane) {
      const int at = plane * kCells + cell;
      const Shorts low = hn::Clamp(low_rank[plane], hn::Neg(largest), largest);
      const Shorts cleaned = hn::Clamp(hn::ShiftLeft<kLevelBits>(LoadShorts(&sample[at])),
                                       hn::Sub(low, limit), hn::Add(low, limit));
      const Shorts step = hn::Sub(cleaned, LoadShorts(&column[at]));
      change.Add(step, step);
      StoreShorts(cleaned, &column[at]);
    }
  }
  return change.Total();
}

void CentreSamples(std::span<const TileSample> samples, TileSample* centred) {
  const Shorts share = Short(32767 / static_cast<int>(samples.size()));
  for (int at = 0; at < kTileValues; at += kShortLanes) {
    Shorts sum = Short(0);
    for (const TileSample& sample : samples) sum += LoadShorts(&sample[at]);
    const Shorts mean = hn::MulFixedPoint15(sum, share);
    for (size_t j = 0; j < samples.size(); ++j)
      StoreShorts(LoadShorts(&samples[j][at]) - mean, &centred[j][at]);
  }
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankmask {

HWY_EXPORT(CentreSamples);
void CentreSamples(std::span<const TileSample> samples, TileSample* centred) {
  HWY_DYNAMIC_DISPATCH(CentreSamples)(samples, centred);
}

HWY_EXPORT(WidenSample);
void WidenSample(const TileSample& sample, TileVector& column) {
  HWY_DYNAMIC_DISPATCH(WidenSample)(sample, column);
}

HWY_EXPORT(DotColumns);
void DotColumns(const TileVector& column, std::span<const TileVector> others, float* products) {
  HWY_DYNAMIC_DISPATCH(DotColumns)(column, others, products);
}

HWY_EXPORT(CombineColumns);
void CombineColumns(std::span<const TileVector> columns, const float* weights, TileVector& result) {
  HWY_DYNAMIC_DISPATCH(CombineColumns)(columns, weights, result);
}

HWY_EXPORT(RemoveSparsePart);
float RemoveSparsePart(const TileSample& sample, CellBits missing,
                       std::span<const TileVector> basis, const float* loadings, float threshold,
                       TileVector& column) {
  return HWY_DYNAMIC_DISPATCH(RemoveSparsePart)(sample, missing, basis, loadings, threshold,
                                                column);
}

}  // namespace rankmask
#endif
