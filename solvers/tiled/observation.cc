#include "solvers/tiled/observation.h"

#include "solvers/kernels/fit.h"
#include "solvers/kernels/measure.h"

namespace rankmask {
namespace {

// A tile's lines are too many streams for the processor's own prefetcher. So each tile asks for as
// many bytes as it reads, taking the next row of tiles in the order in which they are stored.
void PrefetchBelow(const cv::Mat& plane, int side, int column, int row) {
  const size_t bytes = static_cast<size_t>(side) * side;
  const size_t start = plane.step * side * (row + 1) + bytes * column;
  if (start + bytes <= static_cast<size_t>(plane.dataend - plane.data)) {
    Prefetch(plane.data + start, bytes);
  }
}

}  // namespace

Observation::Observation(const Grid& grid)
    : moments(grid),
      lighting(grid),
      ignored(grid),
      masked(grid),
      hidden(grid),
      raised(grid),
      blinked(grid),
      quiet(grid.tiles()) {}

void Observation::Reset() {
  for (TileBits* bits : {&masked, &hidden, &raised}) bits->Clear();
}

void Observation::MeasureRow(const Model& model, int row) {
  TileReader reader(*frame, shift);
  for (int column = 0; column < model.grid.columns; ++column) {
    PrefetchBelow(frame->y, kTileSide, column, row);
    PrefetchBelow(frame->u, kTileSide / 2, column, row);
    PrefetchBelow(frame->v, kTileSide / 2, column, row);
    const int tile = model.grid.Index(column, row);
    moments.Set(tile, MeasureTile(reader.Read(column, row), model.means[tile]),
                model.moments.level(tile));
  }
}

const TileFit& TileFitter::FitLight(int column, int row) {
  SubtractLitMean(reader_.Read(column, row), model_.means[model_.grid.Index(column, row)],
                  seen_.lighting.At(column, row), fit_);
  return fit_;
}

const TileFit& TileFitter::Fit(int column, int row, CellBits left_out) {
  FitLight(column, row);
  const int tile = model_.grid.Index(column, row);
  const Spectrum& spectrum = model_.spectra[tile];
  if (spectrum.rank > 0 && left_out != kAllCells) {
    SubtractBasis(model_.UsedBasis(tile), spectrum.spreads.data(), left_out, fit_.residual);
  }
  return fit_;
}

}  // namespace rankmask
