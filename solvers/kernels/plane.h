#pragma once

#include <cstddef>
#include <cstdint>

// Kernels on rows of byte planes. Each works on whole blocks of 64 bytes, and reads up to `step`
// bytes and rows beyond them.
namespace rankmask {

// A 3x3 binomial mean whose taps are `step` apart.
void SmoothRow(const uint8_t* row, ptrdiff_t stride, int step, int blocks, uint8_t* smooth);

// Sets a bit where the mean of `first` and `second` exceeds its threshold.
void ThresholdRow(const uint8_t* first, const uint8_t* second, const uint8_t* thresholds,
                  int blocks, uint64_t* bits);

// Sets each bit where most of the 3x3 around it are set. Reads one word beyond each row's ends.
void MajorityRow(const uint64_t* above, const uint64_t* row, const uint64_t* below, int words,
                 uint64_t* result);

// Dilates rows of bits by a 3x3 square, or with `flip` all ones erodes them. Each row has `words`
// words, and the pixels of its last one are `last_word`.
void SpreadBits(const uint64_t* rows, int words, int height, uint64_t last_word, uint64_t flip,
                uint64_t* result);

int CountBits(const uint64_t* words, int count);

// Sums over a block x of 16x16 bytes, with a pattern p of the same size and no padding.
struct BlockSums {
  float plain;   // x
  float square;  // x x
  float cross;   // x p
};

BlockSums MatchBlock(const uint8_t* block, ptrdiff_t stride, const int16_t* pattern);

}  // namespace rankmask
