#pragma once

#include <span>
#include <vector>

#include "solvers/mask/bit_mask.h"

namespace rankmask {

// Pixels [begin, end) of row y, and the index of the component that holds them.
struct PixelRun {
  int y;
  int begin;
  int end;
  int component;
};

struct Component {
  cv::Rect box;
  int area = 0;  // In pixels.
};

// Finds 8-connected components by joining runs, so the cost follows the outlines and not the
// area. Keep one finder to reuse its buffers.
class ComponentFinder {
 public:
  static constexpr int kRunsPerComponent = 4;

  // Makes room for this many runs and the components that usually go with them, so that Find
  // allocates only for masks with more.
  void Reserve(int runs);
  void Find(const BitMask& mask);

  // In the order of their first pixels, row by row. Valid until the next Find.
  std::span<const Component> components() const { return components_; }
  std::span<const PixelRun> runs() const { return runs_; }

 private:
  int Root(int run);
  void Join(int first, int second);
  void Number();

  std::vector<PixelRun> runs_;
  std::vector<Component> components_;
};

}  // namespace rankmask
