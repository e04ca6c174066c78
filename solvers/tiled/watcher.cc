#include "solvers/tiled/watcher.h"

#include <bit>

#include "solvers/kernels/watch.h"

namespace rankmask {
namespace {

constexpr int kLeastRaisedCells = 4;
constexpr float kTrendRate = 0.2F;
constexpr float kRestlessMotion = 0.7F;
constexpr float kRestlessOffsetShare = 0.05F;

}  // namespace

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
      std::popcount(seen.raised(column, row)) >= kLeastRaisedCells ? seen.raised(column, row) : 0;
  if ((masked | raised) == 0 && !Watches(tile)) return {};
  // The younger the model, the likelier that it is wrong, and the sooner a cell is tested. But
  // the inside of a plain object that is passing by looks still from one sample to the next.
  const float still_seconds =
      std::clamp(std::max(model.age_seconds * 0.1F, 1.5F * elapsed_seconds), 0.1F, 1.0F);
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
  const bool moved = 3 * std::popcount(cells.moving & masked) > std::popcount(masked);
  trend.offset += kTrendRate * (offset - trend.offset);
  trend.misfit += kTrendRate * (seen.lighting.misfit()(tile) - trend.misfit);
  trend.motion += kTrendRate * ((moved ? 1.0F : 0.0F) - trend.motion);
  verdict.restless = trend.motion > kRestlessMotion &&
                     trend.offset.dot(trend.offset) < kRestlessOffsetShare * trend.misfit;
  return verdict;
}

}  // namespace rankmask
