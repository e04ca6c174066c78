#pragma once

#include "solvers/kernels/tile.h"

namespace rankmask {

// Scores count sixteenths of a standard deviation.
inline constexpr float kScoreUnit = 16;

// A cell above this is raised.
inline constexpr int kRaisedScore = 56;
// A cap keeps a few extreme cells from outvoting their neighbours.
inline constexpr int kMostScore = 112;
inline constexpr float kMostScoreScale = 4;

struct ScoreRule {
  float scale;     // Multiplies every score; the sensitivity setting acts here.
  float brighter;  // The share by which light nearby exceeds this tile's.
};

// Gives each cell the length of its residual in units of noise, or 0 if it is `excluded`.
// Returns the raised cells.
CellBits ScoreCells(const TileFit& fit, const TileWeights& weights, const ScoreRule& rule,
                    CellBits excluded, Cells<uint8_t>& scores);

struct NoiseSummary {
  float calmest;  // The least luma variance that a cell is scored against.
  float blink;    // The share of samples in which a cell blinks, averaged over the tile.
};

// Adds floors to the learned noise, and inverts it.
NoiseSummary WeighCells(const TileNoise& noise, const TileBytes& mean, TileWeights& weights);

}  // namespace rankmask
