#pragma once

#include "solvers/tiled/observation.h"
#include "solvers/tiled/structure.h"

namespace rankmask {

// Fits and scores the tiles that the light alone does not explain.
class Scorer {
 public:
  void SetSensitivity(double sensitivity);
  // May run on many rows at once.
  void ScoreRow(const Model& model, int row, Observation& seen, Structure& structure) const;

 private:
  float scale_ = 1;
};

}  // namespace rankmask
