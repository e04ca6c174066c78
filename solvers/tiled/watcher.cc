#include "solvers/tiled/watcher.h"

#include <bit>

#include "solvers/kernels/watch.h"

namespace rankmask {

Watcher::Watcher(const Grid& grid) : cells_(grid.tiles()), trends_(grid.tiles()), settled_(grid) {}

void Watcher::Reset() {
  std::fill(cells_.begin(), cells_.end(), TileWatch{});
  std::fill(trends_.begin(), trends_.end(), Trend{});
  settled_.Clear();
}

Watcher::Verdict Watcher::Watch(const Model& model, const Observation& seen, int column, int row,
                                const TileFit& fit, float elapsed_seconds) {
  const int tile = model.grid.Index(column, row);
  const CellBits masked = seen.masked(column, row);
  // What is left of a ghost may be too thin for the mask.
  const CellBits raised =
      std::popcount(seen.raised(column, row)) >= P(rmin, 4) ? seen.raised(column, row) : 0;
  if ((masked | raised) == 0 && !Watches(tile)) return {};
  // The younger the model, the likelier that it is wrong, and the sooner a cell is tested.
  const float still_seconds =
      std::clamp(model.age_seconds * P(stillk, 0.1), P(still0, 0.1), P(still1, 1));
  const WatchVerdict cells =
      WatchCells(fit, model.memory[tile].noise,
                 {masked | raised, elapsed_seconds, still_seconds, hold_seconds_}, cells_[tile]);
  settled_(column, row) = cells.settled;

  Verdict verdict{.unsettled = masked & ~cells.settled, .expired = cells.expired};
  if (elapsed_seconds == 0) return verdict;

  Trend& trend = trends_[tile];
  if (!cells.active) {
    trend = {};
    return verdict;
  }
  trend.active = true;
  const cv::Vec3f offset = seen.lighting.Offset(seen.moments, model.moments, tile);
  const float rate = P(rrate, 0.2);
  const bool moved = P(rmove, 3) * std::popcount(cells.moving & masked) > std::popcount(masked);
  trend.offset += rate * (offset - trend.offset);
  trend.misfit += rate * (seen.lighting.misfit()(tile) - trend.misfit);
  trend.motion += rate * ((moved ? 1.0F : 0.0F) - trend.motion);
  verdict.restless = trend.motion > P(rmotion, 0.7) &&
                             trend.offset.dot(trend.offset) < P(rzero, 0.05) * trend.misfit;
  return verdict;
}

}  // namespace rankmask
