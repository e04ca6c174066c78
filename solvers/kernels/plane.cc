#include "solvers/kernels/plane.h"

#include <algorithm>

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

using WordTag = hn::CappedTag<uint64_t, 4>;

// Calls work(tag, i) for vectors that cover `words` words. The last may overlap the one before.
template <typename Work>
HWY_INLINE void ForEachVector(int words, Work work) {
  constexpr int kLanes = static_cast<int>(hn::MaxLanes(WordTag()));
  if (words < kLanes) {
    for (int i = 0; i < words; ++i) work(hn::CappedTag<uint64_t, 1>(), i);
    return;
  }
  for (int i = 0; i < words - kLanes; i += kLanes) work(WordTag(), i);
  work(WordTag(), words - kLanes);
}

// Each pixel's neighbour on that side.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> FromLeft(Tag tag, const uint64_t* at) {
  return hn::Or(hn::ShiftLeft<1>(hn::LoadU(tag, at)), hn::ShiftRight<63>(hn::LoadU(tag, at - 1)));
}
template <typename Tag>
HWY_INLINE hn::Vec<Tag> FromRight(Tag tag, const uint64_t* at) {
  return hn::Or(hn::ShiftRight<1>(hn::LoadU(tag, at)), hn::ShiftLeft<63>(hn::LoadU(tag, at + 1)));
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
    return add(FromLeft(tag, at), hn::LoadU(tag, at), FromRight(tag, at));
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

void ThresholdRow(const uint8_t* first, const uint8_t* second, const uint8_t* thresholds,
                  int blocks, uint64_t* bits) {
  for (int block = 0; block < blocks; ++block) {
    uint64_t word = 0;
    for (int lane = 0; lane < kBlock; lane += kByteLanes) {
      const int x = block * kBlock + lane;
      const Bytes mean =
          hn::AverageRound(hn::LoadU(kByte, first + x), hn::LoadU(kByte, second + x));
      word |= BitsOf(kByte, hn::Gt(mean, hn::LoadU(kByte, thresholds + x))) << lane;
    }
    bits[block] = word;
  }
}

BlockSums MatchBlock(const uint8_t* block, ptrdiff_t stride, const int16_t* pattern) {
  DotProduct plain;
  DotProduct square;
  DotProduct cross;
  for (int x = 0; x < kTileSide; x += kShortLanes) {
    Shorts column = Short(0);
    HWY_UNROLL(16)
    for (ptrdiff_t y = 0; y < kTileSide; ++y) {
      const Shorts values = LoadShorts(block + y * stride + x);
      column += values;
      square.Add(values, values);
      cross.Add(values, LoadShorts(pattern + y * kTileSide + x));
    }
    plain.Add(column, Short(1));
  }
  return {plain.Total(), square.Total(), cross.Total()};
}

void MajorityRow(const uint64_t* above, const uint64_t* row, const uint64_t* below, int words,
                 uint64_t* result) {
  ForEachVector(words, [&](auto tag, int i)
                           HWY_ATTR { Majority(tag, above + i, row + i, below + i, result + i); });
}

int CountBits(const uint64_t* words, int count) {
  int bits = 0;
  HWY_UNROLL(4)
  for (int i = 0; i < count; ++i) bits += __builtin_popcountll(words[i]);
  return bits;
}

HWY_FLATTEN void SpreadBits(const uint64_t* rows, int words, int height, uint64_t last_word,
                            uint64_t flip, uint64_t* result) {
  // A band of rows is joined downwards, with a zero word between rows, and then across.
  constexpr int kBandWords = 1024;
  Aligned<uint64_t, kBandWords> band;
  const ptrdiff_t stride = words + 1;
  const int band_rows = static_cast<int>((kBandWords - 1) / stride);
  band[0] = 0;
  for (int top = 0; top < height; top += band_rows) {
    const int bottom = std::min(top + band_rows, height);
    for (ptrdiff_t y = top; y < bottom; ++y) {
      const uint64_t* row = rows + y * words;
      const uint64_t* above = y > 0 ? row - words : row;
      const uint64_t* below = y + 1 < height ? row + words : row;
      uint64_t* joined = &band[1 + (y - top) * stride];
      ForEachVector(words, [&](auto tag, int i) HWY_ATTR {
        const auto flips = hn::Set(tag, flip);
        hn::StoreU(hn::Or3(hn::Xor(hn::LoadU(tag, above + i), flips),
                           hn::Xor(hn::LoadU(tag, row + i), flips),
                           hn::Xor(hn::LoadU(tag, below + i), flips)),
                   tag, joined + i);
      });
      joined[words - 1] &= last_word;
      joined[words] = 0;
    }
    for (ptrdiff_t y = top; y < bottom; ++y) {
      const uint64_t* joined = &band[1 + (y - top) * stride];
      uint64_t* out = result + y * words;
      ForEachVector(words, [&](auto tag, int i) HWY_ATTR {
        const auto here = hn::LoadU(tag, joined + i);
        hn::StoreU(hn::Xor(hn::Or3(here, FromLeft(tag, joined + i), FromRight(tag, joined + i)),
                           hn::Set(tag, flip)),
                   tag, out + i);
      });
      out[words - 1] &= last_word;
    }
  }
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
void ThresholdRow(const uint8_t* first, const uint8_t* second, const uint8_t* thresholds,
                  int blocks, uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(ThresholdRow)(first, second, thresholds, blocks, bits);
}

HWY_EXPORT(MajorityRow);
void MajorityRow(const uint64_t* above, const uint64_t* row, const uint64_t* below, int words,
                 uint64_t* result) {
  HWY_DYNAMIC_DISPATCH(MajorityRow)(above, row, below, words, result);
}

HWY_EXPORT(SpreadBits);
void SpreadBits(const uint64_t* rows, int words, int height, uint64_t last_word, uint64_t flip,
                uint64_t* result) {
  HWY_DYNAMIC_DISPATCH(SpreadBits)(rows, words, height, last_word, flip, result);
}

HWY_EXPORT(CountBits);
int CountBits(const uint64_t* words, int count) {
  return HWY_DYNAMIC_DISPATCH(CountBits)(words, count);
}

HWY_EXPORT(MatchBlock);
BlockSums MatchBlock(const uint8_t* block, ptrdiff_t stride, const int16_t* pattern) {
  return HWY_DYNAMIC_DISPATCH(MatchBlock)(block, stride, pattern);
}

}  // namespace rankmask
#endif
