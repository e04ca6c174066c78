#pragma once

#include <span>

#include "solvers/kernels/tile.h"

namespace rankmask {

// Writes the samples less their mean.
void CentreSamples(std::span<const TileSample> samples, TileSample* centred);

// Widens a stored sample from grey levels to eighths.
void WidenSample(const TileSample& sample, TileVector& column);

// products[j] = column . others[j]
void DotColumns(const TileVector& column, std::span<const TileVector> others, float* products);

// result = sum of weights[j] * columns[j], rounded.
void CombineColumns(std::span<const TileVector> columns, const float* weights, TileVector& result);

// The sparse step on one column of a window. With L = sum of loadings[k] * basis[k] as the
// column's low-rank part, S = soft(sample - L, threshold), or all of sample - L on `missing` cells.
// Sets column = sample - S and returns the squared length of that change to it.
float RemoveSparsePart(const TileSample& sample, CellBits missing,
                       std::span<const TileVector> basis, const float* loadings, float threshold,
                       TileVector& column);

}  // namespace rankmask
