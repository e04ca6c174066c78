#pragma once

#include <vector>

#include "solvers/mask/components.h"
#include "solvers/tiled/model.h"

namespace rankmask {

// Tells a ghost, the place that an object in the model has left, from an object that has stopped.
// A ghost's outline is an edge in the model and not in the frame; an object's is the reverse.
class GhostFinder {
 public:
  explicit GhostFinder(const Grid& grid);

  // Of the patches of `settled` cells, marks those that are ghosts. All masks are of cells.
  void Find(const Model& model, const Picture& frame, cv::Point shift, const BitMask& objects,
            const BitMask& settled, BitMask& ghosts);

 private:
  struct Votes {
    int ghost = 0;
    int object = 0;
    int asked = 0;
  };

  ComponentFinder finder_;
  std::vector<Votes> votes_;
  BitMask scratch_;
};

}  // namespace rankmask
