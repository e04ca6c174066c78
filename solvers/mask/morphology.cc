#include "solvers/mask/morphology.h"

#include <algorithm>
#include <bit>

#include "solvers/kernels/plane.h"

namespace rankmask {
namespace {

void Spread(const BitMask& mask, uint64_t flip, BitMask& result) {
  if (result.size() != mask.size()) result.Reset(mask.size());
  SpreadBits(mask.Row(0), mask.words_per_row(), mask.height(), mask.last_word(), flip,
             result.Row(0));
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
  int count = 0;
  ForEachWordOfRun(begin, end, [&](int word, uint64_t bits) {
    bits &= row[word];
    if (bits != 0) count += std::popcount(bits);
  });
  return count;
}

}  // namespace rankmask
