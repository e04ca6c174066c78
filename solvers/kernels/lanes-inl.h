// Helpers that every kernel shares. Highway includes this file once for each instruction set.
#if defined(RANKMASK_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RANKMASK_LANES_INL_H
#undef RANKMASK_LANES_INL_H
#else
#define RANKMASK_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <cstring>

#include "solvers/kernels/tile.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using ShortTag = hn::CappedTag<int16_t, 16>;
using IntTag = hn::CappedTag<int32_t, 8>;
using FloatTag = hn::CappedTag<float, 8>;
using Shorts = hn::Vec<ShortTag>;
using Floats = hn::Vec<FloatTag>;
inline constexpr ShortTag kShort;
inline constexpr IntTag kInt;
inline constexpr FloatTag kFloat;
inline constexpr int kShortLanes = static_cast<int>(hn::MaxLanes(kShort));
inline constexpr int kFloatLanes = static_cast<int>(hn::MaxLanes(kFloat));

HWY_INLINE Shorts Short(int value) { return hn::Set(kShort, static_cast<int16_t>(value)); }
HWY_INLINE Floats Float(float value) { return hn::Set(kFloat, value); }

template <typename T>
HWY_INLINE Shorts LoadShorts(const T* from) {
  if constexpr (sizeof(T) == 2) {
    return hn::LoadU(kShort, from);
  } else {
    return hn::PromoteTo(kShort, hn::LoadU(hn::Rebind<T, ShortTag>(), from));
  }
}

// Saturates.
template <typename T>
HWY_INLINE void StoreShorts(Shorts values, T* to) {
  if constexpr (sizeof(T) == 2) {
    hn::StoreU(values, kShort, to);
  } else {
    const hn::Rebind<T, ShortTag> narrow;
    hn::StoreU(hn::DemoteTo(narrow, values), narrow, to);
  }
}

template <typename T>
HWY_INLINE Floats LoadFloats(const T* from) {
  if constexpr (sizeof(T) == 4) {
    return hn::LoadU(kFloat, from);
  } else {
    return hn::ConvertTo(kFloat, hn::PromoteTo(kInt, hn::LoadU(hn::Rebind<T, IntTag>(), from)));
  }
}

// Rounds and saturates.
template <typename T>
HWY_INLINE void StoreFloats(Floats values, T* to) {
  if constexpr (sizeof(T) == 4) {
    hn::StoreU(values, kFloat, to);
  } else {
    const hn::Rebind<T, IntTag> narrow;
    hn::StoreU(hn::DemoteTo(narrow, hn::NearestInt(values)), narrow, to);
  }
}

// Which lanes, from cell `first` on, are in `bits`.
HWY_INLINE auto ShortsIn(CellBits bits, int first) {
  static constexpr Aligned<int16_t, 16> kBit = {
      {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, -32768}};
  return hn::TestBit(Short(static_cast<int16_t>(bits >> first)), LoadShorts(kBit.data()));
}

HWY_INLINE auto FloatsIn(CellBits bits, int first) {
  static constexpr Aligned<int32_t, 8> kBit = {{1, 2, 4, 8, 16, 32, 64, 128}};
  return hn::RebindMask(kFloat, hn::TestBit(hn::Set(kInt, static_cast<int32_t>(bits >> first)),
                                            hn::Load(kInt, kBit.data())));
}

// A bit for each true lane.
template <typename Tag>
HWY_INLINE uint64_t BitsOf(Tag tag, hn::Mask<Tag> mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

// An exact sum of products, which must fit 32 bits.
class DotProduct {
 public:
  HWY_INLINE DotProduct() : first_(hn::Zero(kInt)), second_(hn::Zero(kInt)) {}
  HWY_INLINE void Add(Shorts a, Shorts b) {
    first_ = hn::ReorderWidenMulAccumulate(kInt, a, b, first_, second_);
  }
  HWY_INLINE float Total() const {
    return static_cast<float>(hn::GetLane(hn::SumOfLanes(kInt, hn::Add(first_, second_))));
  }

 private:
  hn::Vec<IntTag> first_;
  hn::Vec<IntTag> second_;
};

// Loads one lane for each cell from `first` on, out of rows of 8 lanes that are `stride` apart.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> LoadCellRows(Tag tag, const uint8_t* rows, ptrdiff_t stride, int first) {
  constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag()));
  if constexpr (kLanes > kCellsPerSide) {
    const hn::Half<Tag> half;
    // Unqualified, as the scalar target has no such function.
    return Combine(tag, LoadCellRows(half, rows, stride, first + kLanes / 2),
                   LoadCellRows(half, rows, stride, first));
  } else {
    using Lane = hn::TFromD<Tag>;
    const uint8_t* row = rows + first / kCellsPerSide * stride;
    if constexpr (kLanes == 1) {
      Lane lane;  // A frame's rows may start on any byte.
      std::memcpy(&lane, row + first % kCellsPerSide * sizeof(Lane), sizeof(Lane));
      return hn::Set(tag, lane);
    } else {
      return hn::LoadU(tag, reinterpret_cast<const Lane*>(row));
    }
  }
}

// Calls visit(plane, values) for the six planes of the cells from `first` on.
template <typename Visit>
HWY_INLINE void ForEachPlane(const TilePixels& pixels, int first, Visit visit) {
  const hn::RebindToUnsigned<ShortTag> pairs;
  const hn::Rebind<uint8_t, ShortTag> bytes;
  const ptrdiff_t stride = pixels.y_stride;
  const auto upper = LoadCellRows(pairs, pixels.y, 2 * stride, first);
  const auto lower = LoadCellRows(pairs, pixels.y + stride, 2 * stride, first);
  visit(0, hn::And(hn::BitCast(kShort, upper), Short(255)));
  visit(1, hn::BitCast(kShort, hn::ShiftRight<8>(upper)));
  visit(2, hn::And(hn::BitCast(kShort, lower), Short(255)));
  visit(3, hn::BitCast(kShort, hn::ShiftRight<8>(lower)));
  visit(kPlaneU, hn::PromoteTo(kShort, LoadCellRows(bytes, pixels.u, pixels.u_stride, first)));
  visit(kPlaneV, hn::PromoteTo(kShort, LoadCellRows(bytes, pixels.v, pixels.v_stride, first)));
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
