#include "solvers/kernels/outline.h"

#include "solvers/kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/kernels/outline.cc"
#include <hwy/foreach_target.h>

#include "solvers/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {

PixelBits FindSolidPixels(const TileVector& residual) {
  constexpr CellBits kLeftColumn = 0x0101010101010101;
  constexpr CellBits kRightColumn = kLeftColumn << (kCellsPerSide - 1);
  constexpr int kMargin = 16;
  constexpr float kSolidShare = 0.6F;
  constexpr int kLeastContrast = 10;  // In grey levels.
  Aligned<int16_t, kLumaValues> contrast;
  Aligned<int16_t, kCells + 2 * kMargin> cells{};
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const Shorts chroma = hn::Add(hn::Abs(LoadShorts(&residual[kPlaneU * kCells + cell])),
                                  hn::Abs(LoadShorts(&residual[kPlaneV * kCells + cell])));
    Shorts sum = Short(0);
    HWY_UNROLL(4)
    for (int plane = 0; plane < kLumaPlanes; ++plane) {
      const int at = plane * kCells + cell;
      const Shorts pixel = hn::Add(hn::Abs(LoadShorts(&residual[at])), chroma);
      StoreShorts(pixel, &contrast[at]);
      sum = hn::Add(sum, pixel);
    }
    StoreShorts(sum, &cells[kMargin + cell]);
  }
  const Shorts share = Short(static_cast<int>(kSolidShare * 32768 / kLumaPlanes));
  PixelBits solid{};
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const auto column = [&](int offset) HWY_ATTR {
      const int16_t* at = &cells[kMargin + cell + offset];
      return hn::Max(hn::Max(LoadShorts(at - kCellsPerSide), LoadShorts(at)),
                     LoadShorts(at + kCellsPerSide));
    };
    const Shorts left = hn::IfThenZeroElse(ShortsIn(kLeftColumn, cell), column(-1));
    const Shorts right = hn::IfThenZeroElse(ShortsIn(kRightColumn, cell), column(1));
    const Shorts limit =
        hn::Max(hn::MulFixedPoint15(hn::Max(hn::Max(left, right), column(0)), share),
                Short(kLeastContrast << kLevelBits));
    HWY_UNROLL(4)
    for (int plane = 0; plane < kLumaPlanes; ++plane) {
      solid[plane] |= BitsOf(kShort, hn::Gt(LoadShorts(&contrast[plane * kCells + cell]), limit))
                      << cell;
    }
  }
  return solid;
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankmask {

HWY_EXPORT(FindSolidPixels);
PixelBits FindSolidPixels(const TileVector& residual) {
  return HWY_DYNAMIC_DISPATCH(FindSolidPixels)(residual);
}

}  // namespace rankmask
#endif
