#pragma once

#include "solvers/kernels/tile.h"

namespace rankmask {

struct LearnRule {
  CellBits hidden;   // Cells that show an object, or nothing.
  CellBits blinked;  // Cells whose own score crossed the threshold since the last frame.
  // These two are for a cell that is no longer young.
  float noise_rate;
  float mean_rate;
  float light_rate;  // Towards the lit mean. The same for all cells, or edges would form.
  float clip;        // The most that one sample counts for, in variances.
};

struct TileEnergy {
  float luma;  // Mean squared distances from the lit mean.
  float chroma;
  float unexplained;  // The same from the whole prediction, over all values.
};

// Moves the mean and the noise towards a frame. A hidden cell only follows the light.
void LearnCells(const TileFit& fit, const TileWeights& weights, const LearnRule& rule,
                TileBytes& mean, TileMemory& memory);

// Writes the frame's distance from the lit mean, for a window. This is the sample's first sparse
// step: a residual is cut off at three times the noise, and at zero where the cell is hidden.
TileEnergy TakeSample(const TileFit& fit, const TileNoise& noise, CellBits hidden,
                      TileSample& sample);

}  // namespace rankmask
