// What the kernels on cells share. Highway includes this once for each instruction set.
#if defined(RANKMASK_CELLS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RANKMASK_CELLS_INL_H
#undef RANKMASK_CELLS_INL_H
#else
#define RANKMASK_CELLS_INL_H
#endif

#include <algorithm>

#include "solvers/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {

// Sums over a cell's four luma values count 32nds of the grey level of their mean.
inline constexpr float kCellLevel = kLumaPlanes * kLevel;
// A change of light counts 256ths.
inline constexpr float kChangeOne = 256;

HWY_INLINE Floats Square(Floats x) { return hn::Mul(x, x); }
HWY_INLINE Floats SquaredLength(Floats x, Floats y) { return hn::MulAdd(x, x, hn::Mul(y, y)); }

// x times a share from -1 up to 1.
HWY_INLINE Shorts Scale(Shorts x, float share) {
  return hn::MulFixedPoint15(x, Short(static_cast<int>(share * 32767)));
}

// The length of (a, b) to within 6%, where neither is negative.
HWY_INLINE Shorts Length(Shorts a, Shorts b) {
  return hn::SaturatedAdd(hn::Max(a, b), Scale(hn::Min(a, b), 0.34F));
}

// The Haar transform of each cell's four luma values.
struct CellShape {
  Shorts sum;
  Shorts across;
  Shorts down;
};

HWY_INLINE CellShape ShapeOf(const TileVector& values, int cell) {
  const Shorts top_left = LoadShorts(&values[cell]);
  const Shorts top_right = LoadShorts(&values[kCells + cell]);
  const Shorts bottom_left = LoadShorts(&values[2 * kCells + cell]);
  const Shorts bottom_right = LoadShorts(&values[3 * kCells + cell]);
  const Shorts falling = bottom_right - top_left;
  const Shorts rising = top_right - bottom_left;
  return {top_left + top_right + bottom_left + bottom_right, falling + rising, falling - rising};
}

// Sizes count 32nds of a grey level.
struct CellResidual {
  Shorts change;  // Seen minus predicted luma, as a share of the light.
  Shorts luma;
  Shorts chroma;
  Shorts texture;  // The slope within the cell that the change of light does not explain.
};

HWY_INLINE CellResidual ResidualOf(const TileFit& fit, float gain, const TileWeights& weights,
                                   int cell) {
  const CellShape residual = ShapeOf(fit.residual, cell);
  const CellShape lit = ShapeOf(fit.lit_mean, cell);
  // 65536 / the lit level.
  const Shorts root = hn::ShiftLeft<7>(LoadShorts(&weights.darkness[cell]));
  const Shorts inverse =
      hn::Min(Scale(hn::MulFixedPoint15(root, root), 0.25F / std::max(gain, 0.25F)), Short(8192));
  const Shorts sum = hn::Clamp(residual.sum, Short(-8191), Short(8191));
  const Shorts change = hn::MulFixedPoint15(hn::ShiftLeft<2>(sum), inverse);
  // Light may explain from 0.7 less to 0.3 more.
  const Shorts light = hn::ShiftLeft<7>(hn::Clamp(change, Short(-180), Short(76)));
  const auto unexplained = [](Shorts seen, Shorts share, Shorts of)
                               HWY_ATTR { return hn::Abs(seen - hn::MulFixedPoint15(share, of)); };
  // A shadow may or may not take colour with it.
  const auto colour = [&](int plane) HWY_ATTR {
    const Shorts seen = LoadShorts(&fit.residual[plane * kCells + cell]);
    const Shorts lit_colour =
        LoadShorts(&fit.lit_mean[plane * kCells + cell]) - Short(128 << kLevelBits);
    return hn::Min(hn::Abs(seen), unexplained(seen, Scale(light, 0.7F), lit_colour));
  };
  return {change, hn::Abs(sum),
          hn::ShiftLeft<2>(hn::Min(Length(colour(kPlaneU), colour(kPlaneV)), Short(2047))),
          Length(unexplained(residual.across, light, lit.across),
                 unexplained(residual.down, light, lit.down))};
}

HWY_INLINE Floats LoadVariance(const int16_t* deviation) {
  return Square(hn::Mul(LoadFloats(deviation), Float(1 / kNoiseLevel)));
}

HWY_INLINE void StoreVariance(Floats variance, int16_t* deviation) {
  StoreFloats(hn::Mul(hn::Sqrt(variance), Float(kNoiseLevel)), deviation);
}

// Learning keeps the mean in 128ths of a level.
inline constexpr int kFineBits = 7;

HWY_INLINE Shorts Fine(Shorts eighths) { return hn::ShiftLeft<kFineBits - kLevelBits>(eighths); }

HWY_INLINE Shorts LoadFineMean(const TileBytes& mean, const TileMemory& memory, int at) {
  return hn::ShiftLeft<kFineBits>(LoadShorts(&mean[at])) + LoadShorts(&memory.mean_fraction[at]);
}

HWY_INLINE void StoreFineMean(Shorts fine, TileBytes& mean, TileMemory& memory, int at) {
  const Shorts whole = hn::ShiftRight<kFineBits>(hn::SaturatedAdd(fine, Short(64)));
  StoreShorts(whole, &mean[at]);
  StoreShorts(fine - hn::ShiftLeft<kFineBits>(whole), &memory.mean_fraction[at]);
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
