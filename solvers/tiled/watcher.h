#pragma once

#include <vector>

#include "solvers/tiled/observation.h"

namespace rankmask {

// Follows the cells that are in the mask, to find those that should not stay there.
class Watcher {
 public:
  struct Verdict {
    CellBits unsettled = 0;  // Are in the mask, and have moved of late.
    CellBits expired = 0;    // Have outstayed the hold time.
    // The tile keeps changing about its own mean, as noise and leaves do and objects do not.
    bool restless = false;
  };

  explicit Watcher(const Grid& grid);

  void Reset();
  void SetHold(double seconds) { hold_seconds_ = static_cast<float>(seconds); }
  // Whether Watch has anything to do for a tile that is out of the mask.
  bool Watches(int tile) const { return trends_[tile].active; }
  // Different tiles may be watched at once.
  Verdict Watch(const Model& model, const Observation& seen, int column, int row,
                const TileFit& fit, float elapsed_seconds);
  // Masked cells that have rested, or have been in the mask for long: a ghost is made of these.
  const TileBits& settled() const { return settled_; }
  float HeldSeconds(int tile, int lane) const { return cells_[tile].held_seconds[lane]; }
  void Forget(int column, int row, CellBits cells) { settled_(column, row) &= ~cells; }
  void PrefetchTile(int tile) const { Prefetch(cells_[tile]); }

 private:
  // Running means over a tile's last few samples.
  struct Trend {
    cv::Vec3f offset;  // Of Y, U and V from the lit mean.
    float misfit = 0;
    float motion = 0;  // The share of samples in which many masked cells changed.
    bool active = false;
  };

  float hold_seconds_ = 0;
  std::vector<TileWatch> cells_;
  std::vector<Trend> trends_;
  TileBits settled_;
};

}  // namespace rankmask
