#include "solvers/tiled/ghosts.h"

#include <algorithm>

#include "solvers/mask/morphology.h"

namespace rankmask {
namespace {

cv::Vec3i FrameColour(const Picture& frame, cv::Point shift, cv::Point cell) {
  const int x = std::clamp(2 * cell.x + shift.x, 0, frame.y.cols - 1);
  const int y = std::clamp(2 * cell.y + shift.y, 0, frame.y.rows - 1);
  const int right = std::min(x + 1, frame.y.cols - 1);
  const uint8_t* upper = frame.y.ptr(y);
  const uint8_t* lower = frame.y.ptr(std::min(y + 1, frame.y.rows - 1));
  const int luma = (upper[x] + upper[right] + lower[x] + lower[right] + 2) / 4;
  if (frame.u.data == nullptr) return {luma, kNeutralChroma, kNeutralChroma};
  return {luma, frame.u.ptr(y / 2)[x / 2], frame.v.ptr(y / 2)[x / 2]};
}

int Distance(const cv::Vec3i& a, const cv::Vec3i& b) {
  return std::abs(a[0] - b[0]) + 2 * (std::abs(a[1] - b[1]) + std::abs(a[2] - b[2]));
}

}  // namespace

GhostFinder::GhostFinder(const Grid& grid) : scratch_(grid.cells) {
  finder_.Reserve(4 * grid.tiles() + 2048);
  votes_.reserve(4 * grid.tiles() + 2048);
}

void GhostFinder::Find(const Model& model, const Picture& frame, cv::Point shift,
                       const BitMask& objects, const BitMask& settled, BitMask& ghosts) {
  finder_.Find(settled);
  votes_.assign(finder_.components().size(), {});
  const cv::Rect bounds({}, objects.size());
  for (const PixelRun& run : finder_.runs()) {
    Votes& votes = votes_[run.component];
    const auto vote = [&](cv::Point edge, cv::Point outwards) {
      const cv::Point outside = edge + outwards * (int)P(gout, 2);
      cv::Point inside = edge - outwards * (int)P(gin, 1);
      if (!bounds.contains(outside) || objects.Get(outside.x, outside.y)) return;
      if (!bounds.contains(inside) || !settled.Get(inside.x, inside.y)) inside = edge;
      const int in_model = Distance(model.CellColour(inside), model.CellColour(outside));
      const int in_frame =
          Distance(FrameColour(frame, shift, inside), FrameColour(frame, shift, outside));
      const float margin = P(gmargin, 6), ratio = P(gratio, 1.3);
      ++votes.asked;
      if (in_model > ratio * in_frame + margin) ++votes.ghost;
      if (in_frame > ratio * in_model + margin) ++votes.object;
    };
    vote({run.begin, run.y}, {-1, 0});
    vote({run.end - 1, run.y}, {1, 0});
    for (const int down : {-1, 1}) {
      const int y = run.y + down;
      if (y < 0 || y >= bounds.height) continue;
      const uint64_t* beside = settled.Row(y);
      for (int x = run.begin; x < run.end; ++x) {
        const uint64_t open = ~beside[x / 64] >> (x % 64);
        if (open == 0) {
          x |= 63;
          continue;
        }
        x += __builtin_ctzll(open);
        if (x < run.end) vote({x, run.y}, {0, down});
      }
    }
  }
  scratch_.Reset(objects.size());
  for (const PixelRun& run : finder_.runs()) {
    const Votes& votes = votes_[run.component];
    const cv::Rect& box = finder_.components()[run.component].box;
    if (votes.ghost >
        P(gk, 1.5) * votes.object + P(g0, 3) + P(gper, 0.1) * 2 * (box.width + box.height))
      scratch_.SetRun(run.y, run.begin, run.end);
  }
  // A ghost's rim is too faint for the mask, but as wrong as the rest.
  Dilate(scratch_, ghosts);
  Merge(ghosts, objects, [](uint64_t rim, uint64_t found) { return rim & ~found; });
  Merge(ghosts, scratch_, std::bit_or());
}

}  // namespace rankmask
