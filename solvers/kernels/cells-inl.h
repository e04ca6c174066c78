// A tile's residual, summed up for each cell. Highway includes this once for each instruction set.
#if defined(RANKMASK_CELLS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RANKMASK_CELLS_INL_H
#undef RANKMASK_CELLS_INL_H
#else
#define RANKMASK_CELLS_INL_H
#endif

#include "solvers/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {

// The Haar transform of each cell's four luma values.
struct CellShape {
  static constexpr float kUnit = 1 / (4 * kLevel);  // From a sum to the mean, in grey levels.

  Cells<int16_t> sum;
  Cells<int16_t> across;
  Cells<int16_t> down;

  template <typename Load>
  HWY_INLINE explicit CellShape(Load load) {
    for (int cell = 0; cell < kCells; cell += kShortLanes) {
      const Shorts falling = hn::Sub(load(3 * kCells + cell), load(cell));
      const Shorts rising = hn::Sub(load(kCells + cell), load(2 * kCells + cell));
      StoreShorts(hn::Add(hn::Add(load(cell), load(kCells + cell)),
                          hn::Add(load(2 * kCells + cell), load(3 * kCells + cell))),
                  &sum[cell]);
      StoreShorts(hn::Add(falling, rising), &across[cell]);
      StoreShorts(hn::Sub(falling, rising), &down[cell]);
    }
  }
};

HWY_INLINE CellShape ShapeOf(const TileVector& values) {
  return CellShape([&](int at) HWY_ATTR { return LoadShorts(&values[at]); });
}

HWY_INLINE Floats Square(Floats x) { return hn::Mul(x, x); }
HWY_INLINE Floats SquaredLength(Floats x, Floats y) { return hn::MulAdd(x, x, hn::Mul(y, y)); }

// In grey levels.
struct CellResidual {
  Floats level;    // The predicted luma, above black.
  Floats luma;     // Seen minus predicted.
  Floats change;   // The same, as a share of the level.
  Floats chroma;   // Squared.
  Floats texture;  // Squared: the slope within the cell that a change of light does not explain.
};

class CellResiduals {
 public:
  HWY_INLINE explicit CellResiduals(const TileFit& fit)
      : fit_(fit), residual_(ShapeOf(fit.residual)), predicted_([&](int at) HWY_ATTR {
          return hn::Sub(LoadShorts(&fit.pixels[at]), LoadShorts(&fit.residual[at]));
        }) {}

  HWY_INLINE CellResidual At(int cell) const {
    const Floats unit = Float(CellShape::kUnit);
    const Floats level =
        hn::Max(hn::MulSub(LoadFloats(&predicted_.sum[cell]), unit, Float(kBlackLevel)), Float(8));
    const Floats luma = hn::Mul(LoadFloats(&residual_.sum[cell]), unit);
    const Floats change = hn::Div(luma, level);
    const Floats light = hn::Clamp(change, Float(-0.7F), Float(0.3F));
    const auto unexplained = [&](const Cells<int16_t>& residual,
                                 const Cells<int16_t>& predicted) HWY_ATTR {
      return hn::NegMulAdd(light, LoadFloats(&predicted[cell]), LoadFloats(&residual[cell]));
    };
    const Floats chroma_light = hn::Mul(light, Float(P(clight, 0.7)));
    const auto chroma = [&](int plane) HWY_ATTR {
      const Floats residual = LoadFloats(&fit_.residual[plane * kCells + cell]);
      const Floats predicted =
          hn::Sub(LoadFloats(&fit_.lit_mean[plane * kCells + cell]), Float(128 * kLevel));
      return hn::NegMulAdd(chroma_light, predicted, residual);
    };
    return {level, luma, change,
            hn::Mul(SquaredLength(chroma(kPlaneU), chroma(kPlaneV)), Float(1 / (kLevel * kLevel))),
            hn::Mul(SquaredLength(unexplained(residual_.across, predicted_.across),
                                  unexplained(residual_.down, predicted_.down)),
                    Square(unit))};
  }

 private:
  const TileFit& fit_;
  CellShape residual_;
  CellShape predicted_;
};

HWY_INLINE Floats LoadVariance(const int16_t* deviation) {
  return Square(hn::Mul(LoadFloats(deviation), Float(1 / kNoiseLevel)));
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
