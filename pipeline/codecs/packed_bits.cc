#include "pipeline/codecs/packed_bits.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "pipeline/codecs/frame_size.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

static_assert(std::endian::native == std::endian::little, "words are copied as bytes");

size_t RowBytes(int width) { return (static_cast<size_t>(width) + 7) / 8; }

uint64_t ReverseEachByte(uint64_t word) {
  const auto swap = [&](int distance, uint64_t low) {
    word = ((word & low) << distance) | ((word >> distance) & low);
  };
  swap(1, 0x5555555555555555);
  swap(2, 0x3333333333333333);
  swap(4, 0x0f0f0f0f0f0f0f0f);
  return word;
}

}  // namespace

std::string PackBits(const BitMask& mask) {
  const size_t row_bytes = RowBytes(mask.width());
  std::string bytes(row_bytes * mask.height(), '\0');
  for (int y = 0; y < mask.height(); ++y) {
    const uint64_t* word = mask.Row(y);
    for (size_t at = 0; at < row_bytes; at += sizeof(*word), ++word) {
      if (*word == 0) continue;
      const uint64_t packed = ReverseEachByte(*word);
      std::memcpy(&bytes[y * row_bytes + at], &packed, std::min(sizeof(packed), row_bytes - at));
    }
  }
  return bytes;
}

absl::StatusOr<BitMask> UnpackBits(std::string_view bytes, cv::Size size) {
  RETURN_IF_ERROR(CheckDecodedSize(size));
  const size_t row_bytes = RowBytes(size.width);
  if (bytes.size() != row_bytes * size.height) {
    return absl::InvalidArgumentError(fmt::format("a {}x{} mask packs into {} bytes, not {}",
                                                  size.width, size.height, row_bytes * size.height,
                                                  bytes.size()));
  }
  BitMask mask(size);
  for (int y = 0; y < size.height; ++y) std::memcpy(mask.Row(y), &bytes[y * row_bytes], row_bytes);
  for (uint64_t& word : mask.words()) {
    if (word != 0) word = ReverseEachByte(word);
  }
  mask.ClearPadding();
  return mask;
}

}  // namespace rankmask
