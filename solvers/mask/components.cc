#include "solvers/mask/components.h"

#include <algorithm>

namespace rankmask {

void ComponentFinder::Reserve(int runs) {
  runs_.reserve(runs);
  components_.reserve(runs / kRunsPerComponent);
}

// Until Number runs, a run's `component` is its parent in a union-find forest. A parent always
// comes before its children.
int ComponentFinder::Root(int run) {
  while (runs_[run].component != run) {
    runs_[run].component = runs_[runs_[run].component].component;
    run = runs_[run].component;
  }
  return run;
}

void ComponentFinder::Join(int first, int second) {
  first = Root(first);
  second = Root(second);
  runs_[std::max(first, second)].component = std::min(first, second);
}

void ComponentFinder::Find(const BitMask& mask) {
  runs_.clear();
  int above = 0;
  for (int y = 0; y < mask.height(); ++y) {
    const int row_start = static_cast<int>(runs_.size());
    mask.ForEachRun(y, [&](int begin, int end) {
      const int run = static_cast<int>(runs_.size());
      runs_.emplace_back() = {y, begin, end, run};
      const auto reaches = [&](int other) {
        return other < row_start && runs_[other].begin <= end;
      };
      while (above < row_start && runs_[above].end < begin) ++above;
      if (!reaches(above)) return;
      runs_[run].component = runs_[above].component;
      for (; reaches(above + 1); ++above) Join(above, above + 1);
    });
    above = row_start;
  }
  Number();
}

void ComponentFinder::Number() {
  components_.clear();
  for (int index = 0; index < static_cast<int>(runs_.size()); ++index) {
    PixelRun& run = runs_[index];
    if (run.component == index) {
      run.component = static_cast<int>(components_.size());
      components_.push_back({{run.begin, run.y, 0, 0}});
    } else {
      run.component = runs_[run.component].component;
    }
    // Until the last run, the width stands for the right edge.
    auto& [box, area] = components_[run.component];
    box.x = std::min(box.x, run.begin);
    box.width = std::max(box.width, run.end);
    box.height = run.y + 1 - box.y;
    area += run.end - run.begin;
  }
  for (Component& component : components_) component.box.width -= component.box.x;
}

}  // namespace rankmask
