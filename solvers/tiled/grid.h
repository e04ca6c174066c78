#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "solvers/kernels/tile.h"
#include "solvers/mask/bit_mask.h"
#include "solvers/picture.h"

namespace rankmask {

// How tiles and cells cover a frame. Those on the right and bottom edges may reach beyond it.
struct Grid {
  explicit Grid(cv::Size size)
      : pixels(size),
        cells(ChromaSize(size)),
        columns((size.width + kTileSide - 1) / kTileSide),
        rows((size.height + kTileSide - 1) / kTileSide),
        scale(std::clamp(static_cast<int>(std::lround(std::pow(size.area() / 80000.0, 0.35))), 1,
                         4)) {}

  int tiles() const { return columns * rows; }
  // More runs than the cell mask of a crowded scene has; buffers grow for any that has more.
  int usual_runs() const { return 4 * tiles() + 2048; }
  int Index(int column, int row) const { return row * columns + column; }

  int TileOf(cv::Point cell) const {
    return Index(static_cast<int>(static_cast<unsigned>(cell.x) / kCellsPerSide),
                 static_cast<int>(static_cast<unsigned>(cell.y) / kCellsPerSide));
  }

  cv::Size pixels;
  cv::Size cells;
  int columns;
  int rows;
  // Larger frames show larger objects with softer edges, so neighbourhoods grow by this factor:
  // 1 up to 360p, 2 up to 720p, 3 at 1080p and 4 at 4K.
  int scale;
};

// A cell's lane in its tile.
inline int CellInTile(cv::Point cell) {
  return (cell.y & (kCellsPerSide - 1)) * kCellsPerSide + (cell.x & (kCellsPerSide - 1));
}

// Calls visit(column, row) for up to some hundreds of tiles, spread evenly: enough to judge a whole
// frame.
template <typename Visit>
void SurveyTiles(const Grid& grid, Visit visit) {
  constexpr int kAcross = 20;
  const int step = (std::max(grid.columns, grid.rows) + kAcross - 1) / kAcross;
  for (int row = std::min(step, grid.rows) / 2; row < grid.rows; row += step) {
    for (int column = std::min(step, grid.columns) / 2; column < grid.columns; column += step) {
      visit(column, row);
    }
  }
}

// CellBits for each tile. ReadRow and WriteRow turn a row of them into a mask of cells and back.
class TileBits {
 public:
  explicit TileBits(const Grid& grid);

  CellBits& operator()(int column, int row) { return bits_[row * stride_ + column]; }
  CellBits operator()(int column, int row) const { return bits_[row * stride_ + column]; }
  void Clear() { std::fill(bits_.begin(), bits_.end(), 0); }
  void ReadRow(const BitMask& cells, int row);
  void WriteRow(int row, BitMask& cells) const;

 private:
  size_t stride_;  // Covers whole words of a mask.
  std::vector<CellBits> bits_;
};

// The cells of a tile whose corner is at `origin` that lie outside a frame of this size.
CellBits CellsOutside(cv::Point origin, cv::Size size);

// Finds tiles in a frame that has moved by `shift` against the model. Not for sharing by threads.
class TileReader {
 public:
  TileReader(const Picture& frame, cv::Point shift) : frame_(frame), shift_(shift) {}

  // Valid until the next call. A tile over the frame's edge repeats the edge's pixels.
  TilePixels Read(int column, int row) {
    const cv::Point at = Origin(column, row);
    if (at.x < 0 || at.y < 0 || at.x + kTileSide > frame_.y.cols ||
        at.y + kTileSide > frame_.y.rows) {
      return ReadOverEdge(at);
    }
    const auto stride = [](const cv::Mat& plane) { return static_cast<int>(plane.step[0]); };
    if (frame_.u.data == nullptr) {
      return {frame_.y.ptr(at.y) + at.x, kGrey.data(), kGrey.data(), stride(frame_.y), 0, 0};
    }
    return {frame_.y.ptr(at.y) + at.x,
            frame_.u.ptr(at.y / 2) + at.x / 2,
            frame_.v.ptr(at.y / 2) + at.x / 2,
            stride(frame_.y),
            stride(frame_.u),
            stride(frame_.v)};
  }

  cv::Point Origin(int column, int row) const {
    return cv::Point(column, row) * kTileSide + shift_;
  }

 private:
  static constexpr std::array<uint8_t, kCellsPerSide> kGrey = {128, 128, 128, 128,
                                                               128, 128, 128, 128};
  TilePixels ReadOverEdge(cv::Point at);

  const Picture& frame_;
  cv::Point shift_;
  TileBytes copy_;
};

}  // namespace rankmask
