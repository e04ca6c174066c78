#pragma once

#include <string_view>
#include <vector>

#include "solvers/picture.h"

namespace rankmask {

class WorkerPool;

struct EmptyScene {
  Picture picture;
  std::vector<size_t> set_aside;  // The samples that were damaged as a whole.
};

// The scene without its objects, even those that stay for most of the time. Takes one or more
// full-range pictures of one size, from a fixed camera. `filter` is one of
// FrameFilterNames, and `pool` may be null.
EmptyScene FindEmptyScene(std::vector<Picture> samples, std::string_view filter,
                          WorkerPool* pool = nullptr);

}  // namespace rankmask
