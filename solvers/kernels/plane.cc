#include "solvers/kernels/plane.h"

#include "solvers/kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/kernels/plane.cc"
#include <hwy/foreach_target.h>

#include "solvers/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {
namespace {

using ByteTag = hn::CappedTag<uint8_t, 32>;
using Bytes = hn::Vec<ByteTag>;
constexpr ByteTag kByte;
constexpr int kByteLanes = static_cast<int>(hn::MaxLanes(kByte));
constexpr int kBlock = 64;

HWY_INLINE Bytes Binomial(Bytes before, Bytes middle, Bytes after) {
  // One mean rounds down and one up, so smoothing adds no bias.
  return hn::AverageRound(hn::Not(hn::AverageRound(hn::Not(before), hn::Not(after))), middle);
}

HWY_INLINE Bytes Across(const uint8_t* at, int step) {
  return Binomial(hn::LoadU(kByte, at - step), hn::LoadU(kByte, at), hn::LoadU(kByte, at + step));
}

template <typename Tag>
HWY_INLINE void Majority(Tag tag, const uint64_t* above, const uint64_t* row, const uint64_t* below,
                         uint64_t* result) {
  using Words = hn::Vec<Tag>;
  struct Count {
    Words ones;
    Words twos;
  };
  const auto add = [](Words a, Words b, Words c) HWY_ATTR {
    return Count{hn::Xor3(a, b, c), hn::OrAnd(hn::And(a, b), c, hn::Xor(a, b))};
  };
  const auto across = [&](const uint64_t* at) HWY_ATTR {
    const Words here = hn::LoadU(tag, at);
    return add(hn::Or(hn::ShiftLeft<1>(here), hn::ShiftRight<63>(hn::LoadU(tag, at - 1))), here,
               hn::Or(hn::ShiftRight<1>(here), hn::ShiftLeft<63>(hn::LoadU(tag, at + 1))));
  };
  const Count top = across(above);
  const Count middle = across(row);
  const Count bottom = across(below);
  const Count low = add(top.ones, middle.ones, bottom.ones);
  const Count high = add(top.twos, middle.twos, bottom.twos);
  // The total is low.ones + 2 (low.twos + high.ones) + 4 high.twos. Is it 5 or more?
  hn::StoreU(hn::OrAnd(hn::And(high.twos, hn::Or3(low.ones, low.twos, high.ones)), low.ones,
                       hn::And(low.twos, high.ones)),
             tag, result);
}

}  // namespace

void SmoothRow(const uint8_t* row, ptrdiff_t stride, int step, int blocks, uint8_t* smooth) {
  for (int x = 0; x < blocks * kBlock; x += kByteLanes) {
    hn::StoreU(Binomial(Across(row + x - step * stride, step), Across(row + x, step),
                        Across(row + x + step * stride, step)),
               kByte, smooth + x);
  }
}

void ThresholdRow(const uint8_t* first, const uint8_t* second, uint8_t threshold, int blocks,
                  uint64_t* bits) {
  const Bytes limit = hn::Set(kByte, threshold);
  for (int block = 0; block < blocks; ++block) {
    uint64_t word = 0;
    for (int lane = 0; lane < kBlock; lane += kByteLanes) {
      const int x = block * kBlock + lane;
      const Bytes mean =
          hn::AverageRound(hn::LoadU(kByte, first + x), hn::LoadU(kByte, second + x));
      word |= BitsOf(kByte, hn::Gt(mean, limit)) << lane;
    }
    bits[block] = word;
  }
}

int BlockDistance(const uint8_t* block, ptrdiff_t stride, const uint8_t* pattern) {
  Shorts sum = Short(0);
  DotProduct total;
  for (int x = 0; x < kTileSide; x += kShortLanes) {
    HWY_UNROLL(16)
    for (int y = 0; y < kTileSide; ++y) {
      const Shorts difference =
          hn::Sub(LoadShorts(block + y * stride + x), LoadShorts(pattern + y * kTileSide + x));
      sum = hn::Add(sum, hn::Abs(difference));
    }
    total.Add(sum, Short(1));
    sum = Short(0);
  }
  return static_cast<int>(total.Total());
}

void MajorityRow(const uint64_t* above, const uint64_t* row, const uint64_t* below, int words,
                 uint64_t* result) {
  const hn::CappedTag<uint64_t, 4> wide;
  const int lanes = static_cast<int>(hn::Lanes(wide));
  int i = 0;
  for (; i + lanes <= words; i += lanes) Majority(wide, above + i, row + i, below + i, result + i);
  for (; i < words; ++i) {
    Majority(hn::CappedTag<uint64_t, 1>(), above + i, row + i, below + i, result + i);
  }
}

int CountBits(const uint64_t* words, int count) {
  int bits = 0;
  HWY_UNROLL(4)
  for (int i = 0; i < count; ++i) bits += __builtin_popcountll(words[i]);
  return bits;
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankmask {

HWY_EXPORT(SmoothRow);
void SmoothRow(const uint8_t* row, ptrdiff_t stride, int step, int blocks, uint8_t* smooth) {
  HWY_DYNAMIC_DISPATCH(SmoothRow)(row, stride, step, blocks, smooth);
}

HWY_EXPORT(ThresholdRow);
void ThresholdRow(const uint8_t* first, const uint8_t* second, uint8_t threshold, int blocks,
                  uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(ThresholdRow)(first, second, threshold, blocks, bits);
}

HWY_EXPORT(MajorityRow);
void MajorityRow(const uint64_t* above, const uint64_t* row, const uint64_t* below, int words,
                 uint64_t* result) {
  HWY_DYNAMIC_DISPATCH(MajorityRow)(above, row, below, words, result);
}

HWY_EXPORT(CountBits);
int CountBits(const uint64_t* words, int count) {
  return HWY_DYNAMIC_DISPATCH(CountBits)(words, count);
}

HWY_EXPORT(BlockDistance);
int BlockDistance(const uint8_t* block, ptrdiff_t stride, const uint8_t* pattern) {
  return HWY_DYNAMIC_DISPATCH(BlockDistance)(block, stride, pattern);
}

}  // namespace rankmask
#endif
