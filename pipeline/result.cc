#include "pipeline/result.h"

#include <algorithm>
#include <tuple>

namespace rankmask {

const std::vector<Component>& Result::Boxes() const {
  std::call_once(boxes_found_, [this] {
    thread_local ComponentFinder finder;
    finder.Find(mask);
    boxes_.assign(finder.components().begin(), finder.components().end());
    std::sort(boxes_.begin(), boxes_.end(), [](const Component& a, const Component& b) {
      return std::tie(b.area, a.box.y, a.box.x) < std::tie(a.area, b.box.y, b.box.x);
    });
  });
  return boxes_;
}

}  // namespace rankmask
