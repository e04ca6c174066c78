#pragma once

#include "solvers/kernels/tile.h"

namespace rankmask {

// Scores count sixteenths of a standard deviation.
inline constexpr float kScoreUnit = 16;

inline constexpr float kMostScoreScale = 4;

struct ScoreRule {
  float scale;     // Multiplies every score; the sensitivity setting acts here.
  float brighter;  // The share by which light nearby exceeds this tile's.
};

// Gives each cell the length of its residual in units of noise, or 0 if it is `excluded`.
// Returns the cells whose own score marks them as foreground.
CellBits ScoreCells(const TileFit& fit, const TileWeights& weights, const ScoreRule& rule,
                    CellBits excluded, Cells<uint8_t>& scores);

// Adds floors to the learned noise, and inverts it. Returns the least luma variance.
float WeighCells(const TileNoise& noise, const TileBytes& mean, TileWeights& weights);

}  // namespace rankmask
