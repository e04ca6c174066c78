#include "pipeline/result.h"

#include <algorithm>

namespace rankmask {

const std::vector<Component>& Result::Boxes() const {
  std::call_once(boxes_found_, [this] {
    thread_local ComponentFinder finder;
    finder.Find(mask);
    boxes_.assign(finder.components().begin(), finder.components().end());
    std::stable_sort(boxes_.begin(), boxes_.end(),
                     [](const Component& a, const Component& b) { return a.area > b.area; });
  });
  return boxes_;
}

}  // namespace rankmask
