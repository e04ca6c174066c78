#pragma once

#include "solvers/mask/bit_mask.h"

// Operations on masks of one size. None allocates once its result has that size, and a result is
// never also an input unless it is the only mask.
namespace rankmask {

// By a 3x3 square. Beyond its edges a mask counts as clear for Dilate and as set for Erode.
void Dilate(const BitMask& mask, BitMask& result);
void Erode(const BitMask& mask, BitMask& result);

// Moves the mask by `shift`, which is under 64 across.
void Translate(const BitMask& mask, cv::Point shift, BitMask& result);

// mask = combine(mask, other), word by word.
template <typename Combine>
void Merge(BitMask& mask, const BitMask& other, Combine combine) {
  const std::span<uint64_t> words = mask.words();
  const std::span<const uint64_t> others = other.words();
  for (size_t i = 0; i < words.size(); ++i) words[i] = combine(words[i], others[i]);
  mask.ClearPadding();
}

// The set pixels among [begin, end) of row y.
int CountRun(const BitMask& mask, int y, int begin, int end);

}  // namespace rankmask
