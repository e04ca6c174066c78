#include "solvers/tiled/ghosts.h"

#include <algorithm>
#include <bit>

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

float Size(const cv::Vec3i& step) { return static_cast<float>(std::abs(step[0]) + 2 * (std::abs(step[1]) + std::abs(step[2]))); }

// How much the model and the frame change over some stretch.
struct Edge {
  float in_model = 0;
  float in_frame = 0;
};

// Measures the three steps from `cell` outwards, as the mask's edge is only good to a cell or two.
// Returns them taken together, which suits a soft edge, and then the one step where the frame and
// the model part most, which suits a busy background.
std::array<Edge, 2> MeasureEdge(const Model& model, const Observation& seen, cv::Point cell, cv::Point outwards) {
  const cv::Vec3i first_in_model = model.CellColour(cell);
  const cv::Vec3i first_in_frame = FrameColour(*seen.frame, seen.shift, cell);
  cv::Vec3i in_model = first_in_model;
  cv::Vec3i in_frame = first_in_frame;
  Edge sharpest;
  float largest = -1;
  for (int step = 0; step < 3; ++step) {
    cell += outwards;
    const cv::Vec3i model_step = model.CellColour(cell) - in_model;
    const cv::Vec3i frame_step = FrameColour(*seen.frame, seen.shift, cell) - in_frame;
    if (const float parting = Size(frame_step - model_step); parting > largest) {
      largest = parting;
      sharpest = {Size(model_step), Size(frame_step)};
    }
    in_model += model_step;
    in_frame += frame_step;
  }
  return {Edge{Size(in_model - first_in_model), Size(in_frame - first_in_frame)}, sharpest};
}

// Calls visit(cell, outwards) for each side of a run's cells that faces out of the mask.
template <typename Visit>
void ForEachOpenSide(const BitMask& mask, const PixelRun& run, Visit visit) {
  visit({run.begin, run.y}, {-1, 0});
  visit({run.end - 1, run.y}, {1, 0});
  for (const int down : {-1, 1}) {
    if (run.y + down < 0 || run.y + down >= mask.height()) continue;
    const uint64_t* beside = mask.Row(run.y + down);
    ForEachWordOfRun(run.begin, run.end, [&](int word, uint64_t bits) {
      for (bits &= ~beside[word]; bits != 0; bits &= bits - 1) {
        visit({word * BitMask::kWordBits + std::countr_zero(bits), run.y}, {0, down});
      }
    });
  }
}

}  // namespace

GhostFinder::GhostFinder(const Grid& grid) : patches_(grid.cells), ghosts_(grid.cells) {
  finder_.Reserve(grid.usual_runs());
  votes_.reserve(grid.usual_runs());
}

// The longer a patch has stayed, against the time that the model's side of the story was seen, the
// less proof it takes.
bool GhostFinder::Votes::ForGhost(const Component& patch) const {
  const float doubt = held_seconds / (held_seconds + P(gsup, 0.2) * samples + 1);
  const auto outline = static_cast<float>(2 * (patch.box.width + patch.box.height));
  const float undecided = asked - ghost - object;
  return ghost + doubt * P(gund, 0.3) * undecided >
         (P(gk, 1.5) - P(gdk, 0.7) * doubt) * object +  P(g0, 3) + P(gper, 0.2) * outline;
}

const BitMask& GhostFinder::Find(const Model& model, const Observation& seen,
                                 const Watcher& watcher, const BitMask& objects) {
  for (int row = 0; row < model.grid.rows; ++row) watcher.settled().WriteRow(row, patches_);
  finder_.Find(patches_);
  votes_.assign(finder_.components().size(), {});
  const cv::Rect bounds({}, objects.size());
  for (const PixelRun& run : finder_.runs()) {
    if (finder_.components()[run.component].area < P(garea, 4)) continue;
    Votes& votes = votes_[run.component];
    ForEachOpenSide(patches_, run, [&](cv::Point edge, cv::Point outwards) {
      const cv::Point outside = edge + 2 * outwards;
      const cv::Point inside = edge - outwards;
      if (!bounds.contains(outside) || !bounds.contains(inside)) return;
      if (objects.Get(outside.x, outside.y)) return;
      // Noise shows in a frame and has been averaged out of the model.
      const TileNoise& noise = model.memory[model.grid.TileOf(outside)].noise;
      const float grain = P(ggrain, 1) * static_cast<float>(noise.luma[CellInTile(outside)] + 2 * noise.chroma[CellInTile(outside)]) / kNoiseLevel;
      for (const Edge& measured : MeasureEdge(model, seen, inside, outwards)) {
        const float in_frame = std::max(measured.in_frame - grain, 0.0F);
        const float margin = P(gmargin, 6), ratio = P(gratio, 1.3);
        votes.ghost += measured.in_model > ratio * in_frame + margin ? 0.5F : 0;
        votes.object += in_frame > ratio * measured.in_model + margin ? 0.5F : 0;
      }
      const int tile = model.grid.TileOf(edge);
      votes.asked += 1;
      votes.held_seconds += watcher.HeldSeconds(tile, CellInTile(edge));
      votes.samples += std::min<float>(model.memory[tile].samples[CellInTile(edge)], P(gcap, 300));
    });
  }
  patches_.Reset(objects.size());
  for (const PixelRun& run : finder_.runs()) {
    if (votes_[run.component].ForGhost(finder_.components()[run.component])) {
      patches_.SetRun(run.y, run.begin, run.end);
    }
  }
  // A ghost's rim is too faint for the mask, but as wrong as the rest.
  Dilate(patches_, ghosts_);
  Merge(ghosts_, objects, [](uint64_t rim, uint64_t found) { return rim & ~found; });
  Merge(ghosts_, patches_, std::bit_or());
  return ghosts_;
}

}  // namespace rankmask
