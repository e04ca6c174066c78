#pragma once

#include <vector>

#include "solvers/mask/components.h"
#include "solvers/tiled/watcher.h"

namespace rankmask {

// Tells a ghost, the place that an object in the model has left, from an object that has stopped.
// A ghost's outline is an edge in the model and not in the frame; an object's is the reverse.
class GhostFinder {
 public:
  explicit GhostFinder(const Grid& grid);

  // Of the patches of cells that have settled, returns those that are ghosts, until the next call.
  const BitMask& Find(const Model& model, const Observation& seen, const Watcher& watcher,
                      const BitMask& objects, WorkerPool* pool);

 private:
  // Of the places along a patch's outline that border on background.
  struct Votes {
    float asked = 0;
    float ghost = 0;
    float object = 0;
    // Sums over those asked.
    float held_seconds = 0;
    float samples = 0;

    // Asks the place where the cell at `edge` faces `outwards`.
    void Add(const Model& model, const Observation& seen, const Watcher& watcher, cv::Point edge,
             cv::Point outwards);
    bool ForGhost(const Component& patch) const;
  };

  ComponentFinder finder_;
  std::vector<Votes> votes_;
  BitMask patches_;
  BitMask ghosts_;
};

}  // namespace rankmask
