#pragma once

#include "solvers/kernels/tile.h"

namespace rankmask {

// CellBits for each of a cell's four pixels.
using PixelBits = std::array<CellBits, kLumaPlanes>;

// Finds the pixels whose residual is at least a share of the largest in the 3x3 cells around them.
// Blur spreads an edge both ways, so an object ends where its contrast has fallen to about half.
PixelBits FindSolidPixels(const TileVector& residual);

}  // namespace rankmask
