#include "solvers/tiled/structure.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "solvers/kernels/plane.h"
#include "solvers/kernels/score.h"
#include "solvers/mask/morphology.h"
#include "solvers/solver.h"

namespace rankmask {
namespace {

// Smoothed scores, in standard deviations. Weak cells form patches. A patch is an object if enough
// of it is strong, which takes more where the background flutters. A hole in an object is filled if
// enough of it is at least faint; otherwise it is background showing through.
constexpr float kFaint = 1;
constexpr float kWeak = 3.25F;
constexpr float kStrong = 5.1F;
constexpr float kStrongForFlutter = 1.4F;
constexpr float kFullFlutter = 0.015F;
constexpr double kLeastStrongShare = 0.05;
constexpr int kLeastStrongCells = 8;
constexpr double kLeastFaintShare = 0.5;

uint8_t Score(float deviations) { return static_cast<uint8_t>(deviations * kScoreUnit); }

}  // namespace

CellPlane::CellPlane(const Grid& grid)
    : size_(grid.cells),
      blocks_((size_.width + kBlock - 1) / kBlock),
      stride_((blocks_ + 1) * ptrdiff_t{kBlock}),
      bytes_(stride_ * (grid.rows * kCellsPerSide + 2 * kMargin)) {}

void CellPlane::Extend(int top, int bottom) {
  for (int y = top; y < bottom; ++y) {
    uint8_t* row = Row(y);
    std::fill_n(row - kMargin, kMargin, row[0]);
    std::fill_n(row + size_.width, kMargin, row[size_.width - 1]);
  }
  const auto repeat = [&](int from, int to) {
    std::copy_n(Row(from) - kMargin, size_.width + 2 * kMargin, Row(to) - kMargin);
  };
  for (int i = 1; i <= kMargin; ++i) {
    if (top == 0) repeat(0, -i);
    if (bottom == size_.height) repeat(bottom - 1, bottom - 1 + i);
  }
}

Structure::Structure(const Grid& grid)
    : grid_(grid),
      scores_(grid),
      near_(grid),
      weak_(grid.cells),
      strong_(grid.cells),
      faint_(grid.cells),
      scratch_(grid.cells) {
  finder_.Reserve(grid.usual_runs());
  tally_.reserve(grid.usual_runs() / ComponentFinder::kRunsPerComponent);
}

void Structure::SetSmallestObject(double percent) {
  smallest_cells_ = percent / 100 * grid_.cells.area();
  // The usual neighbourhoods would smooth away the objects that a lower setting asks for.
  reach_ =
      grid_.scale * std::min(std::sqrt(percent / SolverOptions{}.smallest_object_percent), 1.0);
}

cv::Range Structure::CellRows(int row) const {
  return {row * kCellsPerSide, std::min((row + 1) * kCellsPerSide, grid_.cells.height)};
}

void Structure::SetScores(int column, int row, const Cells<uint8_t>& scores) {
  uint8_t* corner = scores_.Row(row * kCellsPerSide) + column * ptrdiff_t{kCellsPerSide};
  const ptrdiff_t stride = scores_.stride();
#pragma GCC unroll 8
  for (ptrdiff_t y = 0; y < kCellsPerSide; ++y) {
    std::memcpy(corner + y * stride, &scores[y * kCellsPerSide], kCellsPerSide);
  }
}

void Structure::FinishScores(int row) { scores_.Extend(CellRows(row).start, CellRows(row).end); }

void Structure::Smooth(int row) {
  const cv::Range rows = CellRows(row);
  for (int y = rows.start; y < rows.end; ++y) {
    SmoothRow(scores_.Row(y), scores_.stride(), 1, scores_.blocks(), near_.Row(y));
  }
  near_.Extend(rows.start, rows.end);
}

void Structure::Threshold(int row, const TileArray& flutter) {
  using Bytes = Aligned<uint8_t, kMaxFrameSide / 2>;
  const int blocks = near_.blocks();
  Bytes wide;
  Bytes strong;
  Bytes weak;
  Bytes faint;
  std::fill_n(weak.begin(), blocks * CellPlane::kBlock, Score(kWeak));
  std::fill_n(faint.begin(), blocks * CellPlane::kBlock, Score(kFaint));
  for (int column = 0; column < blocks * CellPlane::kBlock / kCellsPerSide; ++column) {
    const float share = flutter(std::min(column, grid_.columns - 1), row);
    std::memset(&strong[column * size_t{kCellsPerSide}],
                Score(kStrong + kStrongForFlutter * std::min(share / kFullFlutter, 1.0F)),
                kCellsPerSide);
  }
  const cv::Range rows = CellRows(row);
  for (int y = rows.start; y < rows.end; ++y) {
    SmoothRow(near_.Row(y), near_.stride(), std::max(cvRound(2 * reach_), 1), blocks, wide.data());
    ThresholdRow(near_.Row(y), wide.data(), weak.data(), blocks, weak_.Row(y));
    ThresholdRow(wide.data(), wide.data(), strong.data(), blocks, strong_.Row(y));
    ThresholdRow(near_.Row(y), near_.Row(y), faint.data(), blocks, faint_.Row(y));
  }
}

void Structure::FindObjects(const BitMask& ignored, BitMask& objects) {
  weak_.ClearPadding();
  const int radius = std::max(cvRound(reach_), 1);
  for (int i = 0; i < 2 * radius; ++i) {
    (i < radius ? Dilate : Erode)(weak_, scratch_);
    std::swap(weak_, scratch_);
  }
  KeepStrong(objects);
  FillHoles(objects);
  Merge(objects, ignored, [](uint64_t found, uint64_t left_out) { return found & ~left_out; });
}

void Structure::KeepStrong(BitMask& objects) {
  finder_.Find(weak_);
  // Counts down the strong cells that each patch still needs.
  tally_.clear();
  for (const Component& patch : finder_.components()) {
    const double needed = kLeastStrongShare * patch.area + kLeastStrongCells * reach_ * reach_;
    tally_.push_back(patch.area < smallest_cells_ ? patch.area + 1 : static_cast<int>(needed) + 1);
  }
  for (const PixelRun& run : finder_.runs()) {
    int& needed = tally_[run.component];
    if (needed > 0) needed -= CountRun(strong_, run.y, run.begin, run.end);
  }
  objects = weak_;
  for (const PixelRun& run : finder_.runs()) {
    if (tally_[run.component] > 0) objects.ClearRun(run.y, run.begin, run.end);
  }
}

void Structure::FillHoles(BitMask& objects) {
  Merge(scratch_, objects, [](uint64_t, uint64_t found) { return ~found; });
  finder_.Find(scratch_);
  const cv::Rect inside(1, 1, grid_.cells.width - 2, grid_.cells.height - 2);
  // Counts down the faint cells that each hole still needs. What touches the edge is no hole.
  constexpr int kNoHole = std::numeric_limits<int>::max();
  tally_.clear();
  for (const Component& gap : finder_.components()) {
    const bool enclosed = (gap.box & inside) == gap.box;
    tally_.push_back(enclosed ? cvCeil(kLeastFaintShare * gap.area) : kNoHole);
  }
  for (const PixelRun& run : finder_.runs()) {
    int& needed = tally_[run.component];
    if (needed != kNoHole) needed -= CountRun(faint_, run.y, run.begin, run.end);
  }
  for (const PixelRun& run : finder_.runs()) {
    if (tally_[run.component] <= 0) objects.SetRun(run.y, run.begin, run.end);
  }
}

}  // namespace rankmask
