#pragma once

#include <vector>

#include "solvers/options.h"
#include "solvers/tiled/observation.h"

namespace rankmask {

// How a tile should take a frame.
struct Lesson {
  CellBits hidden = 0;
  CellBits blinked = 0;
  float elapsed_seconds = 0;  // Since its last sample.
  // The tile differs from its mean as a whole, as under a shadow or an object that was missed.
  // Leaves and noise leave its average alone.
  bool coherent = false;
};

struct WindowTally {
  int windows = 0;
  int rounds = 0;
};

// Learns each tile's mean and noise from samples of the frames, and its basis from sliding
// windows of those samples.
class Learner {
 public:
  Learner(const Grid& grid, const SolverOptions& options);

  void Reset();
  void SetSurrogate(std::string_view name) { shrink_ = MakeShrinkage(name); }
  // Takes a sample of a tile, and solves its window if that is due. Different tiles may learn at
  // once.
  void Learn(int tile, const TileFit& fit, const Lesson& lesson, Model& model, WindowTally& tally);
  void PrefetchTile(const Model& model, int tile) const;

 private:
  void SlideWindow(int tile, Model& model, WindowTally& tally) const;

  int length_;
  int hop_;
  Shrinkage shrink_;
  std::vector<uint32_t> taken_;      // Samples of each tile so far.
  std::vector<TileSample> samples_;  // A ring for each tile.
  std::vector<CellBits> missing_;
};

}  // namespace rankmask
