#pragma once

#include <vector>

#include "solvers/tiled/ghosts.h"
#include "solvers/tiled/learner.h"
#include "solvers/tiled/watcher.h"

namespace rankmask {

// Decides which tiles learn from a frame, and what happens to cells that stay in the mask.
//
// Tiles take samples by the clock and not by the frame, so a slow camera and a fast one learn
// alike. Rows of tiles take turns, which spreads the work evenly over the frames.
class Updater {
 public:
  Updater(const Grid& grid, const SolverOptions& options);

  void Reset();
  void Retune(const SolverOptions& options);
  // For each frame to learn from: Advance, FindGhosts, then UpdateRow, which may run on many rows
  // at once.
  void Advance(const Model& model, float elapsed_seconds);
  void FindGhosts(const Model& model, const Observation& seen, const BitMask& objects,
                  WorkerPool* pool);
  WindowTally UpdateRow(int row, Observation& seen, Model& model);

 private:
  // True on the frames where the clock, set ahead by `lead` samples, passes a whole number.
  bool Strikes(double lead) const;
  // The seconds since `last`, which becomes now.
  float Since(double& last) const;
  void AbsorbGhosts(int row, Observation& seen, Model& model);
  void UpdateTile(TileFitter& fitter, int column, int row, const Observation& seen, Model& model,
                  WindowTally& tally);

  Learner learner_;
  Watcher watcher_;
  GhostFinder ghost_finder_;
  double seconds_ = 0;
  double clock_ = 0;  // In samples.
  double clock_before_ = 0;
  // In seconds, for each tile.
  std::vector<double> watched_at_;
  std::vector<double> learned_at_;
  const BitMask* ghosts_ = nullptr;  // On the frames that look for them.
  TileBits ghost_bits_;
};

}  // namespace rankmask
