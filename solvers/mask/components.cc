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

void ComponentFinder::Find(const BitMask& mask) {
  runs_.clear();
  int above = 0;
  for (int y = 0; y < mask.height(); ++y) {
    const int row_start = static_cast<int>(runs_.size());
    mask.ForEachRun(y, [&](int begin, int end) {
      int root = static_cast<int>(runs_.size());
      runs_.push_back({y, begin, end, root});
      while (above < row_start && runs_[above].end < begin) ++above;
      for (int other = above; other < row_start && runs_[other].begin <= end; ++other) {
        const int other_root = Root(other);
        runs_[std::max(root, other_root)].component = std::min(root, other_root);
        root = std::min(root, other_root);
      }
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
      components_.emplace_back();
    } else {
      run.component = runs_[run.component].component;
    }
    Component& component = components_[run.component];
    component.box |= cv::Rect(run.begin, run.y, run.end - run.begin, 1);
    component.area += run.end - run.begin;
  }
}

}  // namespace rankmask
