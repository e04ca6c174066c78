#include "solvers/mask/morphology.h"

#include <algorithm>
#include <bit>

namespace rankmask {
namespace {

constexpr int kLastBit = BitMask::kWordBits - 1;

// Erosion is dilation of the complement: `flip` is all ones for it, and zero otherwise.
void Spread(const BitMask& mask, uint64_t flip, BitMask& result) {
  if (result.size() != mask.size()) result.Reset(mask.size());
  const int words = mask.words_per_row();
  const uint64_t last_word = ~uint64_t{0} >> (words * BitMask::kWordBits - mask.width());
  for (int y = 0; y < mask.height(); ++y) {
    const uint64_t* above = mask.Row(std::max(y - 1, 0));
    const uint64_t* row = mask.Row(y);
    const uint64_t* below = mask.Row(std::min(y + 1, mask.height() - 1));
    const auto column = [&](int i) {
      return (above[i] ^ flip) | (row[i] ^ flip) | (below[i] ^ flip);
    };
    uint64_t* out = result.Row(y);
    uint64_t before = 0;
    uint64_t here = column(0);
    for (int i = 0; i + 1 < words; ++i) {
      const uint64_t after = column(i + 1);
      out[i] = (here | here << 1 | before >> kLastBit | here >> 1 | after << kLastBit) ^ flip;
      before = here;
      here = after;
    }
    here &= last_word;
    out[words - 1] = ((here | here << 1 | before >> kLastBit | here >> 1) ^ flip) & last_word;
  }
}

}  // namespace

void Dilate(const BitMask& mask, BitMask& result) { Spread(mask, 0, result); }

void Erode(const BitMask& mask, BitMask& result) { Spread(mask, ~uint64_t{0}, result); }

void Translate(const BitMask& mask, cv::Point shift, BitMask& result) {
  result.Reset(mask.size());
  const int words = mask.words_per_row();
  const int right = std::max(shift.x, 0);
  const int left = std::max(-shift.x, 0);
  for (int y = std::max(shift.y, 0); y < mask.height() + std::min(shift.y, 0); ++y) {
    const uint64_t* row = mask.Row(y - shift.y);
    uint64_t* out = result.Row(y);
    for (int i = 0; i < words; ++i) {
      out[i] = row[i] << right >> left;
      if (right > 0 && i > 0) out[i] |= row[i - 1] >> (BitMask::kWordBits - right);
      if (left > 0 && i + 1 < words) out[i] |= row[i + 1] << (BitMask::kWordBits - left);
    }
  }
  result.ClearPadding();
}

int CountRun(const BitMask& mask, int y, int begin, int end) {
  const uint64_t* row = mask.Row(y);
  const int first = begin / BitMask::kWordBits;
  const int last = (end - 1) / BitMask::kWordBits;
  int count = 0;
  for (int i = first; i <= last; ++i) {
    uint64_t word = row[i];
    if (i == first) word &= ~uint64_t{0} << (begin % BitMask::kWordBits);
    if (i == last) word &= ~uint64_t{0} >> (kLastBit - (end - 1) % BitMask::kWordBits);
    count += std::popcount(word);
  }
  return count;
}

}  // namespace rankmask
