#include "solvers/tiled/grid.h"

#include <algorithm>

namespace rankmask {
namespace {

// A word of a cell mask spans this many tiles.
constexpr size_t kWordTiles = BitMask::kWordBits / kCellsPerSide;

// Transposes 8x8 bytes, by swapping ever smaller blocks.
template <typename Load, typename Store>
void Transpose(Load load, Store store) {
  std::array<uint64_t, 8> block;
  uint64_t any = 0;
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) any |= block[i] = load(i);
  if (any != 0) {
    constexpr std::array<uint64_t, 3> kKeep = {0x00FF00FF00FF00FF, 0x0000FFFF0000FFFF,
                                               0x00000000FFFFFFFF};
#pragma GCC unroll 3
    for (int level = 0; level < 3; ++level) {
      const int step = 1 << level;
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i) {
        if ((i & step) != 0) continue;
        const uint64_t different = ((block[i] >> (8 * step)) ^ block[i + step]) & kKeep[level];
        block[i] ^= different << (8 * step);
        block[i + step] ^= different;
      }
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) store(i, block[i]);
}

template <int kSide>
void CopyBlock(const cv::Mat& plane, cv::Point at, uint8_t* block) {
  const bool whole_rows = at.x >= 0 && at.x + kSide <= plane.cols;
  for (int y = 0; y < kSide; ++y, block += kSide) {
    const uint8_t* row = plane.ptr(std::clamp(at.y + y, 0, plane.rows - 1));
    if (whole_rows) {
      std::memcpy(block, row + at.x, kSide);
    } else {
      for (int x = 0; x < kSide; ++x) block[x] = row[std::clamp(at.x + x, 0, plane.cols - 1)];
    }
  }
}

}  // namespace

TileBits::TileBits(const Grid& grid)
    : stride_((grid.columns + kWordTiles - 1) / kWordTiles * kWordTiles),
      bits_(stride_ * grid.rows) {}

void TileBits::ReadRow(const BitMask& cells, int row) {
  const int top = row * kCellsPerSide;
  const int height = std::min(kCellsPerSide, cells.height() - top);
  const size_t words = cells.words_per_row();
  const uint64_t* from = cells.Row(top);
  CellBits* to = &bits_[row * stride_];
  for (size_t word = 0; word < words; ++word) {
    Transpose([&](int y) { return y < height ? from[y * words + word] : 0; },
              [&](int tile, uint64_t bits) { to[word * kWordTiles + tile] = bits; });
  }
}

void TileBits::WriteRow(int row, BitMask& cells) const {
  const int top = row * kCellsPerSide;
  const int height = std::min(kCellsPerSide, cells.height() - top);
  const size_t words = cells.words_per_row();
  const CellBits* from = &bits_[row * stride_];
  uint64_t* to = cells.Row(top);
  for (size_t word = 0; word < words; ++word) {
    Transpose([&](int tile) { return from[word * kWordTiles + tile]; },
              [&](int y, uint64_t bits) {
                if (y < height) to[y * words + word] = bits;
              });
  }
}

CellBits CellsOutside(cv::Point origin, cv::Size size) {
  if (origin.x >= 0 && origin.y >= 0 && origin.x + kTileSide <= size.width &&
      origin.y + kTileSide <= size.height) {
    return 0;
  }
  CellBits outside = 0;
  for (int i = 0; i < kCellsPerSide; ++i) {
    const cv::Point at = origin + cv::Point(2 * i, 2 * i);
    if (at.x < 0 || at.x >= size.width) outside |= CellBits{0x0101010101010101} << i;
    if (at.y < 0 || at.y >= size.height) outside |= CellBits{0xFF} << (kCellsPerSide * i);
  }
  return outside;
}

TilePixels TileReader::ReadOverEdge(cv::Point at) {
  uint8_t* u = &copy_[kLumaValues];
  uint8_t* v = u + kCells;
  CopyBlock<kTileSide>(frame_.y, at, copy_.data());
  if (frame_.has_colour()) {
    CopyBlock<kCellsPerSide>(frame_.u, {at.x >> 1, at.y >> 1}, u);
    CopyBlock<kCellsPerSide>(frame_.v, {at.x >> 1, at.y >> 1}, v);
  } else {
    std::fill(u, v + kCells, kNeutralChroma);
  }
  return {copy_.data(), u, v, kTileSide, kCellsPerSide, kCellsPerSide};
}

}  // namespace rankmask
