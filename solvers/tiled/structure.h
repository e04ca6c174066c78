#pragma once

#include <vector>

#include "solvers/mask/components.h"
#include "solvers/tiled/model.h"

namespace rankmask {

// A byte for each cell of a grid, in rows of whole 64-byte blocks, inside a margin.
class CellPlane {
 public:
  static constexpr int kMargin = 8;
  static constexpr int kBlock = 64;

  explicit CellPlane(const Grid& grid);

  int blocks() const { return blocks_; }
  ptrdiff_t stride() const { return stride_; }
  uint8_t* Row(int y) { return &bytes_[(y + kMargin) * stride_ + kBlock / 2]; }
  // Repeats the edges of rows [top, bottom) into the margin.
  void Extend(int top, int bottom);

 private:
  cv::Size size_;
  int blocks_;
  ptrdiff_t stride_;
  std::vector<uint8_t> bytes_;
};

// Turns the scores of single cells into objects. Foreground comes in connected patches, so a cell
// is judged with its neighbours, and a patch must be strong somewhere.
class Structure {
 public:
  explicit Structure(const Grid& grid);

  // Drops objects under this percentage of the picture.
  void SetSmallestObject(double percent);

  // For each frame: scores for every tile, then each step over all rows of tiles before the next.
  // Each may run on many rows at once.
  void SetScores(int column, int row, const Cells<uint8_t>& scores);
  void FinishScores(int row);
  void Smooth(int row);
  void Threshold(int row, const TileArray& flutter);
  // Writes a mask of cells, with nothing `ignored`.
  void FindObjects(const BitMask& ignored, BitMask& objects);

 private:
  void KeepStrong(BitMask& objects);
  void FillHoles(BitMask& objects);
  cv::Range CellRows(int row) const;

  Grid grid_;
  double smallest_cells_ = 0;
  double reach_ = 1;  // Of the neighbourhoods, as Grid::scale.
  CellPlane scores_;
  CellPlane near_;
  BitMask weak_;
  BitMask strong_;
  BitMask faint_;
  BitMask scratch_;
  ComponentFinder finder_;
  std::vector<int> tally_;
};

}  // namespace rankmask
