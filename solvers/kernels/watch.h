#pragma once

#include "solvers/kernels/tile.h"

namespace rankmask {

struct WatchRule {
  CellBits masked;
  float elapsed_seconds;
  float still_seconds;  // Rest that makes a cell worth a test for a ghost.
  float hold_seconds;
};

struct WatchVerdict {
  CellBits settled;  // Has rested, or has been in the mask for long.
  CellBits expired;  // Past the hold time.
  CellBits moving;
  bool active;  // Some cell still has time on its clock.
};

// Times how long each masked cell has rested, and how long it has been in the mask.
WatchVerdict WatchCells(const TileFit& fit, const TileNoise& noise, const WatchRule& rule,
                        TileWatch& watch);

}  // namespace rankmask
