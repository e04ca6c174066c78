#pragma once

#include <span>

#include "solvers/kernels/tile.h"
#include "solvers/penalties/surrogate.h"

namespace rankmask {

// The size of a tile's low-rank model. Its vectors are stored apart, as their count is a setting.
struct Spectrum {
  int rank = 0;
  std::array<float, kMaxRank> values{};   // Singular values, in grey levels.
  std::array<float, kMaxRank> spreads{};  // The standard deviation along each vector.
};

// Differences from a tile's mean, in any order, and the cells that an object hid in each.
struct Window {
  std::span<const TileSample> samples;
  std::span<const CellBits> missing;
};

struct WindowRule {
  float noise;   // The standard deviation of what no basis should explain, in grey levels.
  float keep;    // The share of the old energy that stays.
  float weight;  // Of each sample's energy; under 1 where windows overlap.
  int max_rounds;
};

// Folds a window X into the basis U and its singular values s. It alternates
//
//   low rank:  U, s, L <- shrink(SVD [sqrt(keep) U s, sqrt(weight) (X - S)])
//   sparse:    S <- soft(X - L)
//
// until S settles. `shrink` sees singular values in units of the noise edge, so it picks the rank,
// up to basis.size(). Returns the rounds taken. Never allocates.
int SolveWindow(const Window& window, const WindowRule& rule, const Shrinkage& shrink,
                std::span<TileVector> basis, Spectrum& spectrum);

// The largest singular value that noise alone gives a window of this length, with a margin.
float NoiseEdge(float noise, int length);

}  // namespace rankmask
