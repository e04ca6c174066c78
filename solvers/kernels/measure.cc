#include "solvers/kernels/measure.h"

#include "solvers/kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/kernels/measure.cc"
#include <hwy/foreach_target.h>

#include "solvers/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {
namespace {

class Summer {
 public:
  HWY_INLINE Summer() : luma_(Short(0)), u_(Short(0)), v_(Short(0)) {}

  HWY_INLINE void Add(int plane, Shorts x, Shorts mean) {
    if (plane < kLumaPlanes) {
      luma_ = hn::Add(luma_, hn::Sub(x, Short(128)));  // Centred, to fit a single lane.
      luma_square_.Add(x, x);
      luma_cross_.Add(x, mean);
      return;
    }
    x = hn::Sub(x, Short(128));
    Shorts& sum = plane == kPlaneU ? u_ : v_;
    sum = hn::Add(sum, x);
    chroma_square_.Add(x, x);
    chroma_cross_.Add(x, hn::Sub(mean, Short(128)));
  }

  HWY_INLINE TileSums Totals() const {
    return {Total(luma_) + 128 * kLumaValues,
            luma_square_.Total(),
            luma_cross_.Total(),
            Total(u_),
            Total(v_),
            chroma_square_.Total(),
            chroma_cross_.Total()};
  }

 private:
  static HWY_INLINE float Total(Shorts values) {
    DotProduct sum;
    sum.Add(values, Short(1));
    return sum.Total();
  }

  Shorts luma_;
  Shorts u_;
  Shorts v_;
  DotProduct luma_square_;
  DotProduct luma_cross_;
  DotProduct chroma_square_;
  DotProduct chroma_cross_;
};

}  // namespace

HWY_FLATTEN TileSums MeasureTile(const TilePixels& pixels, const TileBytes& mean) {
  Summer sums;
  HWY_UNROLL(4)
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    ForEachPlane(pixels, cell, [&](int plane, Shorts x) HWY_ATTR {
      sums.Add(plane, x, LoadShorts(&mean[plane * kCells + cell]));
    });
  }
  return sums.Totals();
}

TileSums MeasureMean(const TileBytes& mean) {
  Summer sums;
  HWY_UNROLL(6)
  for (int plane = 0; plane < kPlanes; ++plane) {
    for (int cell = 0; cell < kCells; cell += kShortLanes) {
      const Shorts values = LoadShorts(&mean[plane * kCells + cell]);
      sums.Add(plane, values, values);
    }
  }
  return sums.Totals();
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankmask {

HWY_EXPORT(MeasureTile);
TileSums MeasureTile(const TilePixels& pixels, const TileBytes& mean) {
  return HWY_DYNAMIC_DISPATCH(MeasureTile)(pixels, mean);
}

HWY_EXPORT(MeasureMean);
TileSums MeasureMean(const TileBytes& mean) { return HWY_DYNAMIC_DISPATCH(MeasureMean)(mean); }

}  // namespace rankmask
#endif
