#include "solvers/tiled/scorer.h"

#include <bit>
#include <cmath>
#include <utility>

#include "solvers/kernels/score.h"

namespace rankmask {

namespace {

// A tile is quiet while its misfit is within this many variances of its calmest cell.
constexpr float kQuietVariances = 2;
constexpr float kNeedsBasisRatio = 8;
constexpr int kMostHiddenCells = 48;
// What scores are multiplied by at either end of the sensitivity setting. Much higher, and noise
// itself would be foreground.
constexpr double kLeastScale = 0.45;
constexpr double kMostScale = 1.5;

// The share by which a tile's brightest corner exceeds its darkest.
float Unevenness(const TileLight& light) {
  const auto [a, b, c, d] = light.gain;
  return std::max(std::max(a, b), std::max(c, d)) / std::min(std::min(a, b), std::min(c, d)) - 1;
}

}  // namespace

void Scorer::SetSensitivity(double sensitivity) {
  scale_ = static_cast<float>(
      std::pow(sensitivity < 0.5 ? kLeastScale : kMostScale, std::abs(2 * sensitivity - 1)));
}

void Scorer::ScoreRow(const Model& model, int row, Observation& seen, Structure& structure) const {
  const Grid& grid = model.grid;
  const auto raise = [&](int column, CellBits cells) {
    seen.blinked(column, row) = cells ^ std::exchange(seen.raised(column, row), cells);
  };
  const float quiet_share = kQuietVariances / (scale_ * scale_);
  Columns busy;
  for (int column = 0; column < grid.columns; ++column) {
    const int tile = grid.Index(column, row);
    const bool quiet = seen.lighting.misfit()(tile) < quiet_share * model.calmest(tile);
    if (quiet && seen.quiet[tile] == 0) structure.SetScores(column, row, {});
    if (quiet) raise(column, 0);
    seen.quiet[tile] = quiet ? 1 : 0;
    busy.AddIf(!quiet, column);
  }

  TileFitter fitter(model, seen);
  Cells<uint8_t> scores;
  busy.ForEach(
      [&](int next) {
        const int tile = grid.Index(next, row);
        Prefetch(model.means[tile]);
        Prefetch(model.weights[tile]);
        Prefetch(model.UsedBasis(tile).data(), model.UsedBasis(tile).size_bytes());
      },
      [&](int column) {
        const CellBits excluded = fitter.Excluded(column, row);
        // With too little left to fit, background that needs its basis would stay in the mask.
        const int tile = grid.Index(column, row);
        const CellBits hidden = seen.hidden(column, row);
        const bool fit_all =
            model.luma_energy(tile) > kNeedsBasisRatio * model.unexplained_energy(tile) &&
            std::popcount(hidden) > kMostHiddenCells;
        const TileFit& fit = fitter.Fit(column, row, excluded | (fit_all ? 0 : hidden));
        const ScoreRule rule{scale_, Unevenness(seen.lighting.At(column, row))};
        raise(column, ScoreCells(fit, model.weights[tile], rule, excluded, scores));
        structure.SetScores(column, row, scores);
      });
  structure.FinishScores(row);
}

}  // namespace rankmask
