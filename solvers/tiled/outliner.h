#pragma once

#include <vector>

#include "solvers/tiled/observation.h"

namespace rankmask {

// Turns a mask of cells into a mask of pixels. Cells inside an object are taken whole; along its
// rim, each pixel is judged by its own residual.
class Outliner {
 public:
  explicit Outliner(const Grid& grid);

  // In this order for each frame. The last two may run on many rows of tiles at once.
  void FindRims(const BitMask& objects);
  void TraceRow(const Model& model, const Observation& seen, int row);
  // Writes rows of `mask`, in the model's coordinates, and returns how many pixels are set.
  int SmoothRow(int row, BitMask& mask) const;

 private:
  size_t Offset(int y) const { return (y + 1) * stride_ + 1; }

  Grid grid_;
  BitMask inner_cells_;
  TileBits inner_;
  size_t stride_;
  std::vector<uint64_t> rough_;  // Rows of pixels, inside a margin of one word and one row.
};

}  // namespace rankmask
