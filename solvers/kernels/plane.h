#pragma once

#include <cstddef>
#include <cstdint>

// Kernels on rows of byte planes. Each works on whole blocks of 64 bytes, and reads up to `step`
// bytes and rows beyond them.
namespace rankmask {

// A 3x3 binomial mean whose taps are `step` apart.
void SmoothRow(const uint8_t* row, ptrdiff_t stride, int step, int blocks, uint8_t* smooth);

// Sets a bit where the mean of `first` and `second` exceeds `threshold`.
void ThresholdRow(const uint8_t* first, const uint8_t* second, uint8_t threshold, int blocks,
                  uint64_t* bits);

// Sets each bit where most of the 3x3 around it are set. Reads one word beyond each row's ends.
void MajorityRow(const uint64_t* above, const uint64_t* row, const uint64_t* below, int words,
                 uint64_t* result);

int CountBits(const uint64_t* words, int count);

// The sum of absolute differences between two blocks of 16x16 bytes, the second without padding.
int BlockDistance(const uint8_t* block, ptrdiff_t stride, const uint8_t* pattern);

}  // namespace rankmask
