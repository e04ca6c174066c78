#pragma once

#include <span>

#include "solvers/kernels/tile.h"

namespace rankmask {

// Fills `fit` with the tile, its mean under `light`, and their difference.
void SubtractLitMean(const TilePixels& pixels, const TileBytes& mean, const TileLight& light,
                     TileFit& fit);

// Takes from `residual` what the orthonormal `basis` explains, one vector after another:
//
//   c = clip(u' W r / (u' W u + ridge / s^2), 3 s),   r <- r - c u
//
// where s is the coefficient's standard deviation, from `spreads`, and W is 0 on `excluded` cells.
// The ridge and the clip keep an object that covers the tile from being fitted away.
void SubtractBasis(std::span<const TileVector> basis, const float* spreads, CellBits excluded,
                   TileVector& residual);

}  // namespace rankmask
