#pragma once

#include "solvers/solver.h"
#include "solvers/tiled/lighting.h"

namespace rankmask {

// What the steps have found out about the current frame, for the steps after them.
struct Observation {
  explicit Observation(const Grid& grid);

  void Reset();
  // Fills in a row of `moments`. May run on many rows at once.
  void MeasureRow(const Model& model, int row);

  const Picture* frame = nullptr;  // Only during a step.
  cv::Point shift;                 // Where the model's origin lies in the frame.
  Moments moments;
  Lighting lighting;
  TileBits ignored;  // By the user's polygons, or beyond the model's edge.
  // Until the structure step has run, these two are those of the frame before.
  TileBits masked;
  TileBits hidden;             // The mask, grown by a margin.
  TileBits raised;             // Cells whose own score is high, whatever their neighbours'.
  TileBits blinked;            // Cells that have joined or left those since the frame before.
  std::vector<uint8_t> quiet;  // Tiles so near their lit mean that they were not scored.
};

// Fits tiles of an observed frame to the model. Each thread needs its own.
class TileFitter {
 public:
  TileFitter(const Model& model, const Observation& seen)
      : model_(model), seen_(seen), reader_(*seen.frame, seen.shift) {}

  // Cells that are ignored, or that the shift has taken out of the frame.
  CellBits Excluded(int column, int row) const {
    return seen_.ignored(column, row) |
           CellsOutside(reader_.Origin(column, row), model_.grid.pixels);
  }
  // Each fit is valid until the next. This one subtracts the lit mean alone.
  const TileFit& FitLight(int column, int row);
  // Also subtracts the low-rank part, fitted to the cells that are not `left_out`.
  const TileFit& Fit(int column, int row, CellBits left_out);

 private:
  const Model& model_;
  const Observation& seen_;
  TileReader reader_;
  TileFit fit_;
};

// The columns of a row of tiles that need work.
class Columns {
 public:
  void AddIf(bool needed, int column) {
    columns_[count_] = column;
    count_ += needed ? 1 : 0;
  }
  // Calls work(column) for each, with prefetch(column) one step ahead of it.
  template <typename Ahead, typename Work>
  void ForEach(Ahead prefetch, Work work) const {
    for (int i = 0; i < count_; ++i) {
      if (i + 1 < count_) prefetch(columns_[i + 1]);
      work(columns_[i]);
    }
  }

 private:
  std::array<int, kMaxFrameSide / kTileSide + 1> columns_;
  int count_ = 0;
};

// Asks for memory ahead of its use. A model is far larger than the caches, and the steps that
// skip tiles defeat the processor's own guesses.
inline void Prefetch(const void* data, size_t bytes) {
  constexpr size_t kCacheLine = 64;
#pragma GCC unroll 12
  for (size_t at = 0; at < bytes; at += kCacheLine) {
    __builtin_prefetch(static_cast<const char*>(data) + at);
  }
  // GCC takes a function that only prefetches to do nothing, and would drop the calls to it.
  asm volatile("");
}
template <typename T>
void Prefetch(const T& value) {
  Prefetch(&value, sizeof(T));
}

}  // namespace rankmask
