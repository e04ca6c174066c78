#include "solvers/tiled/model.h"

#include <algorithm>

#include "solvers/kernels/fit.h"
#include "solvers/kernels/measure.h"
#include "solvers/kernels/score.h"
#include "solvers/kernels/seed.h"
#include "solvers/tiled/large_vector.h"

namespace rankmask {

Moments::Moments(const Grid& grid) {
  for (TileArray* array : {&level, &contrast, &covariance, &u, &v, &colour, &colour_cross}) {
    array->setZero(grid.columns, grid.rows);
  }
}

Model::Model(cv::Size size, int rank_limit)
    : grid(size),
      max_rank(rank_limit),
      means(grid.tiles()),
      memory(LargeVector<TileMemory>(grid.tiles())),
      spectra(grid.tiles()),
      vectors(LargeVector<TileVector>(static_cast<size_t>(grid.tiles()) * max_rank)),
      moments(grid),
      weights(grid.tiles()) {
  for (TileArray* array : {&luma_energy, &chroma_energy, &unexplained_energy, &flutter, &calmest}) {
    array->setZero(grid.columns, grid.rows);
  }
}

int Model::RanksInRow(int row) const {
  int ranks = 0;
  for (int column = 0; column < grid.columns; ++column)
    ranks += spectra[grid.Index(column, row)].rank;
  return ranks;
}

void Model::StartRow(const Picture& picture, int row) {
  TileReader reader(picture, {});
  TileFit fit;
  for (int column = 0; column < grid.columns; ++column) {
    const int tile = grid.Index(column, row);
    means[tile] = {};
    memory[tile] = {};
    spectra[tile] = {};
    luma_energy(tile) = chroma_energy(tile) = unexplained_energy(tile) = 0;
    SubtractLitMean(reader.Read(column, row), means[tile], {}, fit);
    Seed(tile, fit, kAllCells);
  }
}

void Model::Seed(int tile, const TileFit& fit, CellBits cells) {
  SeedCells(fit, cells, means[tile], memory[tile]);
  Describe(tile);
}

void Model::Describe(int tile) {
  const TileSums sums = MeasureMean(means[tile]);
  moments.Set(tile, sums, sums.luma / kLumaValues - kBlackLevel);
  const NoiseSummary noise = WeighCells(memory[tile].noise, means[tile], weights[tile]);
  const float texture = std::max(moments.contrast(tile), 0.0F);
  flutter(tile) = noise.blink * texture / (texture + 80);
  calmest(tile) = noise.calmest;
}

cv::Vec3i Model::CellColour(cv::Point cell) const {
  const TileBytes& mean = means[grid.TileOf(cell)];
  const int at = CellInTile(cell);
  int luma = 2;
  for (int plane = 0; plane < kLumaPlanes; ++plane) luma += mean[plane * kCells + at];
  return {luma / 4, mean[kPlaneU * kCells + at], mean[kPlaneV * kCells + at]};
}

Picture Model::ToPicture() const {
  Picture picture = Picture::Allocate(grid.pixels, true);
  for (int y = 0; y < grid.pixels.height; ++y) {
    for (int x = 0; x < grid.pixels.width; ++x) {
      const TileBytes& mean = means[grid.Index(x / kTileSide, y / kTileSide)];
      const int at = CellInTile({x / 2, y / 2});
      picture.y.at<uint8_t>(y, x) = mean[(y % 2 * 2 + x % 2) * kCells + at];
      picture.u.at<uint8_t>(y / 2, x / 2) = mean[kPlaneU * kCells + at];
      picture.v.at<uint8_t>(y / 2, x / 2) = mean[kPlaneV * kCells + at];
    }
  }
  return picture;
}

}  // namespace rankmask
