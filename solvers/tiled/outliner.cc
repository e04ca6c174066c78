#include "solvers/tiled/outliner.h"

#include "solvers/kernels/outline.h"
#include "solvers/kernels/plane.h"
#include "solvers/mask/morphology.h"

namespace rankmask {
namespace {

constexpr int kWordTiles = BitMask::kWordBits / kTileSide;

// Moves bit i of the low half to bit 2 i.
uint64_t Interleave(uint64_t bits) {
  bits &= 0xFFFFFFFF;
  bits = (bits | bits << 16) & 0x0000FFFF0000FFFF;
  bits = (bits | bits << 8) & 0x00FF00FF00FF00FF;
  bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F;
  bits = (bits | bits << 2) & 0x3333333333333333;
  return (bits | bits << 1) & 0x5555555555555555;
}

// Writes 16 bits into each of a tile's 16 rows.
void WriteTile(const PixelBits& pixels, uint8_t* corner, size_t stride_bytes) {
  for (size_t lower = 0; lower < 2; ++lower) {
    for (size_t half = 0; half < 2; ++half) {
      uint64_t rows = Interleave(pixels[2 * lower] >> (32 * half)) |
                      Interleave(pixels[2 * lower + 1] >> (32 * half)) << 1;
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i, rows >>= kTileSide) {
        std::memcpy(corner + (8 * half + 2 * i + lower) * stride_bytes, &rows, kTileSide / 8);
      }
    }
  }
}

}  // namespace

Outliner::Outliner(const Grid& grid)
    : grid_(grid),
      inner_cells_(grid.cells),
      inner_(grid),
      stride_((grid.columns + kWordTiles - 1) / kWordTiles + 1),
      rough_(Offset(grid.rows * kTileSide + 1)) {}

void Outliner::FindRims(const BitMask& objects) { Erode(objects, inner_cells_); }

void Outliner::TraceRow(const Model& model, const Observation& seen, int row) {
  inner_.ReadRow(inner_cells_, row);
  uint64_t* top = &rough_[Offset(row * kTileSide)];
  std::fill_n(top, kTileSide * stride_ - 1, 0);
  TileFitter fitter(model, seen);
  for (int column = 0; column < grid_.columns; ++column) {
    const CellBits masked = seen.masked(column, row);
    if (masked == 0) continue;
    const CellBits inner = inner_(column, row);
    PixelBits pixels{};
    if (masked != inner) pixels = FindSolidPixels(fitter.FitLight(column, row).residual);
    for (CellBits& bits : pixels) bits = inner | (bits & masked);
    WriteTile(pixels, reinterpret_cast<uint8_t*>(top) + column * kTileSide / 8,
              stride_ * sizeof(uint64_t));
  }
}

int Outliner::SmoothRow(int row, BitMask& mask) const {
  const int top = row * kTileSide;
  const int bottom = std::min(top + kTileSide, mask.height());
  const int words = mask.words_per_row();
  for (int y = top; y < bottom; ++y) {
    MajorityRow(&rough_[Offset(y - 1)], &rough_[Offset(y)], &rough_[Offset(y + 1)], words,
                mask.Row(y));
    mask.Row(y)[words - 1] &= mask.last_word();
  }
  return CountBits(mask.Row(top), (bottom - top) * words);
}

}  // namespace rankmask
