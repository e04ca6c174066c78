#pragma once

#include "solvers/kernels/tile.h"

namespace rankmask {

// The slowly changing half of a tile's model.
struct TileMemory {
  TileSample mean_fraction;  // What rounding took from the mean, in 128ths of a level.
  TileNoise noise;
  Cells<int16_t> samples;  // How many each cell has learned from.
};

struct LearnRule {
  CellBits hidden;   // Cells that show an object, or nothing.
  CellBits blinked;  // Cells whose own score crossed the threshold since the last frame.
  float slowest_rate;
  float light_rate;  // Of the mean towards the lit mean. The same for all cells, or edges would form.
  float clip;  // The most that one sample counts for, in variances.
};

struct TileEnergy {
  float luma;  // Mean squared distances from the lit mean.
  float chroma;
  float unexplained;  // The same from the whole prediction, over all values.
};

// Starts the given cells afresh from a frame.
void SeedCells(const TileFit& fit, CellBits cells, TileBytes& mean, TileMemory& memory);

// Moves the mean and the noise towards a frame. A hidden cell only follows the light.
void LearnCells(const TileFit& fit, const TileWeights& weights, const LearnRule& rule, TileBytes& mean, TileMemory& memory);

// Writes the frame's distance from the lit mean, for a window. Hidden cells take the low-rank
// prediction.
TileEnergy TakeSample(const TileFit& fit, const TileNoise& noise, CellBits hidden,
                      TileSample& sample);

}  // namespace rankmask
