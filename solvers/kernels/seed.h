#pragma once

#include "solvers/kernels/tile.h"

namespace rankmask {

// Starts the given cells afresh from a frame: their mean, and a first guess at their noise.
void SeedCells(const TileFit& fit, CellBits cells, TileBytes& mean, TileMemory& memory);

}  // namespace rankmask
