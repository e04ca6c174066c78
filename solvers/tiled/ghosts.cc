#include "solvers/tiled/ghosts.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "solvers/mask/morphology.h"

namespace rankmask {
namespace {

// One edge is stronger than another by this ratio and margin, in grey levels.
constexpr float kEdgeRatio = 1.3F;
constexpr float kEdgeMargin = 6;
// A background counts as well seen from about this many samples, and fully from the second figure.
constexpr float kSupportSamples = 12;
constexpr float kMostSamples = 100;
constexpr float kClearOdds = 3;
constexpr float kEdgelessVote = 0.25F;
// A ghost must win by some votes, and by a share of its outline.
constexpr int kLeastVotes = 3;
constexpr float kLeastVoteShare = 0.15F;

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

float Size(const cv::Vec3i& step) {
  return static_cast<float>(std::abs(step[0]) + 2 * (std::abs(step[1]) + std::abs(step[2])));
}

// How much the model and the frame change over some stretch.
struct Edge {
  float in_model = 0;
  float in_frame = 0;
};

// Measures the three steps from `cell` outwards, as the mask's edge is only good to a cell or two.
// Returns them taken together, which suits a soft edge, and then the one step where the frame and
// the model part most, which suits a busy background.
std::array<Edge, 2> MeasureEdge(const Model& model, const Observation& seen, cv::Point cell,
                                cv::Point outwards) {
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
  votes_.reserve(grid.usual_runs() / ComponentFinder::kRunsPerComponent);
}

// The test is repeated for as long as an object rests, and one wrong verdict loses the object. So
// a background that was seen for long yields only to clear proof, and one barely seen to a
// majority.
bool GhostFinder::Votes::ForGhost(const Component& patch) const {
  if (asked == 0) return false;
  const float support = samples / (asked * kSupportSamples);
  const float waited = held_seconds / (held_seconds + asked);
  const float odds =
      std::lerp(1 - 0.6F * waited, kClearOdds, support * support / (1 + support * support));
  // An outline that is an edge in neither is that of a patch of light, once it has lasted.
  const float edgeless = (asked - ghost - object) * waited;
  const auto outline = static_cast<float>(2 * (patch.box.width + patch.box.height));
  return ghost + kEdgelessVote * edgeless > odds * object + kLeastVotes + kLeastVoteShare * outline;
}

void GhostFinder::Votes::Add(const Model& model, const Observation& seen, const Watcher& watcher,
                             cv::Point edge, cv::Point outwards) {
  const cv::Point outside = edge + 2 * outwards;
  const TileMemory& witness = model.memory[model.grid.TileOf(outside)];
  const int lane = CellInTile(outside);
  // Noise shows in a frame and has been averaged out of the model.
  const float grain =
      0.7F * static_cast<float>(witness.noise.luma[lane] + 2 * witness.noise.chroma[lane]) /
      kNoiseLevel;
  const int tile = model.grid.TileOf(edge);
  const float support =
      std::clamp<float>(model.memory[tile].samples[CellInTile(edge)], 1, kMostSamples);
  // Background that is newer than the patch's may be a part of the same object.
  const float credit =
      std::clamp(1.5F * static_cast<float>(witness.samples[lane]) / support, 0.0F, 1.0F);
  const auto exceeds = [](float a, float b) { return a > kEdgeRatio * b + kEdgeMargin; };
  for (const Edge& measured : MeasureEdge(model, seen, edge - outwards, outwards)) {
    const float in_frame = std::max(measured.in_frame - grain, 0.0F);
    ghost += exceeds(measured.in_model, in_frame) ? credit / 2 : 0;
    object += exceeds(in_frame, measured.in_model) ? credit / 2 : 0;
  }
  asked += credit;
  held_seconds += credit * watcher.HeldSeconds(tile, CellInTile(edge));
  samples += credit * support;
}

const BitMask& GhostFinder::Find(const Model& model, const Observation& seen,
                                 const Watcher& watcher, const BitMask& objects, WorkerPool* pool) {
  for (int row = 0; row < model.grid.rows; ++row) watcher.settled().WriteRow(row, patches_);
  finder_.Find(patches_);
  votes_.assign(finder_.components().size(), {});
  const cv::Rect bounds({}, objects.size());
  const auto poll = [&](const PixelRun& run) {
    Votes votes = votes_[run.component];
    ForEachOpenSide(patches_, run, [&](cv::Point edge, cv::Point outwards) {
      outwards *= model.grid.scale;
      const cv::Point outside = edge + 2 * outwards;
      if (bounds.contains(outside) && bounds.contains(edge - outwards) &&
          !objects.Get(outside.x, outside.y)) {
        votes.Add(model, seen, watcher, edge, outwards);
      }
    });
    votes_[run.component] = votes;
  };
  // One thread polls all of a patch, so its sums do not depend on how many threads there are.
  constexpr int kJobs = 8;
  ParallelFor(pool, kJobs, [&](int job) {
    for (const PixelRun& run : finder_.runs()) {
      if (run.component % kJobs == job && finder_.components()[run.component].area > kLeastVotes) {
        poll(run);
      }
    }
  });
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
