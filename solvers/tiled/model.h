#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "solvers/kernels/learn.h"
#include "solvers/tiled/grid.h"
#include "solvers/tiled/subspace.h"

namespace rankmask {

// A number for each tile, by (column, row) or by the tile's index.
using TileArray = Eigen::ArrayXXf;

// Means over each tile x, and over its product with the model's mean m. They are in grey levels,
// with luma counted from black and chroma from neutral.
struct Moments {
  explicit Moments(const Grid& grid);

  // `mean_level` is the level of m.
  void Set(int tile, const TileSums& sums, float mean_level) {
    const float luma = sums.luma / kLumaValues;
    level(tile) = luma - kBlackLevel;
    contrast(tile) = sums.luma_square / kLumaValues - luma * luma;
    covariance(tile) = sums.luma_cross / kLumaValues - luma * (mean_level + kBlackLevel);
    u(tile) = sums.u / kCells;
    v(tile) = sums.v / kCells;
    colour(tile) = sums.chroma_square / (2 * kCells);
    colour_cross(tile) = sums.chroma_cross / (2 * kCells);
  }

  TileArray level;
  TileArray contrast;    // The variance of luma.
  TileArray covariance;  // Of luma, with m.
  TileArray u;
  TileArray v;
  TileArray colour;        // Squared chroma.
  TileArray colour_cross;  // Chroma times that of m.
};

// The learned scene. An array for each part keeps the parts that every frame reads close together.
struct Model {
  Model(cv::Size size, int rank_limit);

  // Room for a tile's basis, of which the first spectrum.rank vectors are in use.
  std::span<TileVector> Basis(int tile) {
    return std::span(vectors).subspan(static_cast<size_t>(tile) * max_rank, max_rank);
  }
  std::span<const TileVector> UsedBasis(int tile) const {
    return std::span(vectors).subspan(static_cast<size_t>(tile) * max_rank, spectra[tile].rank);
  }
  int RanksInRow(int row) const;
  // Starts a row of tiles from a picture. May run on many rows at once.
  void StartRow(const Picture& picture, int row);
  // Starts some of a tile's cells afresh from a frame.
  void Seed(int tile, const TileFit& fit, CellBits cells);
  // Brings what is derived from a tile's mean and noise up to date.
  void Describe(int tile);
  // Y, U and V of the mean at a cell of the frame.
  cv::Vec3i CellColour(cv::Point cell) const;
  Picture ToPicture() const;

  Grid grid;
  int max_rank;
  float age_seconds = 0;
  std::vector<TileBytes> means;
  std::vector<TileMemory> memory;
  std::vector<Spectrum> spectra;
  std::vector<TileVector> vectors;
  // The mean squares of recent samples, as in TileEnergy.
  TileArray luma_energy;
  TileArray chroma_energy;
  TileArray unexplained_energy;

  // Derived.
  Moments moments;
  std::vector<TileWeights> weights;
  TileArray calmest;  // As in NoiseSummary.
  // The share of blinks, where there is texture. That is leaves, which come in gusts; blinks on a
  // plain surface are sensor noise, which is steady.
  TileArray flutter;
};

}  // namespace rankmask
