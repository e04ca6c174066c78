#pragma once

#include "solvers/kernels/tile.h"

namespace rankmask {

// The one pass that every tile gets on every frame. Its sums give the tile's misfit under any
// light, so they serve the lighting step and the test for a quiet tile alike.
TileSums MeasureTile(const TilePixels& pixels, const TileBytes& mean);

// The sums of a mean against itself.
TileSums MeasureMean(const TileBytes& mean);

}  // namespace rankmask
