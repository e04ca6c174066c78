#pragma once

#include "solvers/tiled/model.h"
#include "solvers/worker_pool.h"

namespace rankmask {

// Finds the light on a frame: one gain and offset for the whole of it, as a camera's exposure and
// white balance give, and on top a smooth field of gains, as lamps and clouds give.
class Lighting {
 public:
  // In a misfit, chroma weighs this much more than luma.
  static constexpr float kChromaWeight = 4;

  explicit Lighting(const Grid& grid);

  // In this order for each frame. The steps on rows may run on many at once. `masked` cells held
  // objects in the last frame.
  void FitWholeFrame(const Model& model, const Moments& frame, const TileBits& masked);
  void VoteRow(const Model& model, const Moments& frame, const TileBits& masked, int row);
  void Spread(WorkerPool* pool);
  void FinishRow(const Model& model, const Moments& frame, int row);

  TileLight At(int column, int row) const {
    TileLight light = whole_;
    light.gain = {corners_(column, row), corners_(column + 1, row), corners_(column, row + 1),
                  corners_(column + 1, row + 1)};
    light.chroma_gain = chroma_gain_(column, row);
    return light;
  }
  // The mean squared distance between each tile and its mean under this light.
  const TileArray& misfit() const { return misfit_; }

  // How far a tile's Y, U and V lie from its lit mean's, weighted as in the misfit.
  cv::Vec3f Offset(const Moments& frame, const Moments& mean, int tile) const {
    return {frame.level(tile) - gain_(tile) * mean.level(tile) - whole_.offset,
            1.4F * (frame.u(tile) - chroma_gain_(tile) * mean.u(tile) - whole_.u_offset),
            1.4F * (frame.v(tile) - chroma_gain_(tile) * mean.v(tile) - whole_.v_offset)};
  }
  const TileLight& whole() const { return whole_; }

 private:
  // Sets the gains of chroma and both misfits from gain_.
  void MeasureMisfits(const Moments& frame, const Moments& mean, int row);

  Grid grid_;
  TileLight whole_;
  float colour_per_gain_ = 1;
  TileArray clear_;  // Less than 1 under objects.
  TileArray gain_;
  TileArray chroma_gain_;
  TileArray misfit_;
  TileArray chroma_misfit_;
  // These three have a border of one tile.
  TileArray trust_;
  TileArray trusted_gain_;
  std::array<TileArray, 2> wide_;
  TileArray corners_;
};

}  // namespace rankmask
