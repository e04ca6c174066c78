#include "solvers/tiled/aligner.h"

#include <algorithm>
#include <cmath>

#include "solvers/kernels/plane.h"

namespace rankmask {
namespace {

constexpr int kRegionsAcross = 6;
constexpr int kRegionsDown = 5;
constexpr float kFlat = 8;  // A variance, in grey levels.
constexpr float kHalfCostUnlikeness = 0.2F;
// Under this cost the camera has not moved, and nothing is searched.
constexpr float kSteadyCost = 0.15F;
// Over these, a shaking camera and then any camera get a search of the whole reach.
constexpr float kDoubtfulCost = 0.35F;
constexpr float kLostCost = 0.5F;
// A shift must bring the cost down to this share.
constexpr float kWorthwhileShare = 0.93F;
constexpr double kDriftPixels = 4;
constexpr float kDriftSeconds = 10;

}  // namespace

Aligner::Aligner(const Grid& grid)
    : grid_(grid),
      reach_(std::min({std::max(grid.pixels.width, grid.pixels.height) / 20,
                       std::min(grid.pixels.width, grid.pixels.height) / 8, 60})) {
  // Probes stay so far from the edges that no shift takes them out of the frame.
  const int margin = (reach_ + kTileSide - 1) / kTileSide;
  const int columns = (grid.pixels.width - reach_) / kTileSide - margin;
  const int rows = (grid.pixels.height - reach_) / kTileSide - margin;
  if (columns < kRegionsAcross || rows < kRegionsDown) return;
  for (int down = 0; down < kRegionsDown; ++down) {
    for (int across = 0; across < kRegionsAcross; ++across) {
      const auto corner = [&](int x, int y) {
        return cv::Point(margin + x * columns / kRegionsAcross, margin + y * rows / kRegionsDown);
      };
      probes_.emplace_back().region = cv::Rect(corner(across, down), corner(across + 1, down + 1));
    }
  }
}

void Aligner::Choose(const Model& model, const TileBits& hidden, Probe& probe) const {
  float best = -1;
  for (int row = probe.region.y; row < probe.region.br().y; ++row) {
    for (int column = probe.region.x; column < probe.region.br().x; ++column) {
      const int tile = grid_.Index(column, row);
      const float merit = hidden(column, row) != 0 ? 0
                                                   : std::max(model.moments.contrast(tile), 0.0F) /
                                                         (model.luma_energy(tile) + 50);
      if (merit <= best) continue;
      best = merit;
      probe.tile = tile;
      probe.origin = cv::Point(column, row) * kTileSide;
    }
  }
  probe.level = model.moments.level(probe.tile) + kBlackLevel;
  probe.contrast = std::max(model.moments.contrast(probe.tile), 0.0F);
  const TileBytes& mean = model.means[probe.tile];
  for (int y = 0; y < kTileSide; ++y) {
    for (int x = 0; x < kTileSide; ++x) {
      probe.pattern[y * kTileSide + x] =
          mean[(y % 2 * 2 + x % 2) * kCells + y / 2 * kCellsPerSide + x / 2];
    }
  }
}

// From 0 to 1. Each probe's share is bounded, so objects and leaves cannot outvote the rest.
float Aligner::Cost(const cv::Mat& luma, cv::Point shift, size_t every) const {
  if (std::max(std::abs(shift.x), std::abs(shift.y)) > reach_) return 1;
  float cost = 0;
  int count = 0;
  for (size_t i = 0; i < probes_.size(); i += every, ++count) {
    const Probe& probe = probes_[i];
    const cv::Point at = probe.origin + shift;
    const BlockSums sums = MatchBlock(luma.ptr(at.y) + at.x, static_cast<ptrdiff_t>(luma.step[0]),
                                      probe.pattern.data());
    const float level = sums.plain / kLumaValues;
    const float contrast = sums.square / kLumaValues - level * level;
    const float covariance = sums.cross / kLumaValues - level * probe.level;
    // One minus the correlation, which no change of light affects. Two flat blocks agree.
    const float unlike = std::max(
        1 - (covariance + kFlat) / std::sqrt((contrast + kFlat) * (probe.contrast + kFlat)), 0.0F);
    cost += unlike / (unlike + kHalfCostUnlikeness);
  }
  return cost / static_cast<float>(count);
}

cv::Point Aligner::Descend(const cv::Mat& luma, cv::Point from, int step, float& cost) const {
  cost = Cost(luma, from, 1);
  cv::Point came_from = from;
  while (step > 0) {
    const cv::Point centre = from;
    for (const cv::Point way :
         {cv::Point(1, 0), cv::Point(-1, 0), cv::Point(0, 1), cv::Point(0, -1)}) {
      const cv::Point next = centre + way * step;
      if (next == came_from) continue;
      const float next_cost = Cost(luma, next, 1);
      if (next_cost >= cost) continue;
      cost = next_cost;
      from = next;
    }
    came_from = centre;
    if (from == centre) step /= 2;
  }
  return from;
}

void Aligner::Reset() {
  turn_ = 0;
  shift_ = {};
  mean_shift_ = {};
}

bool Aligner::HasDrifted() const {
  return cv::norm(mean_shift_) >= kDriftPixels && cv::norm(cv::Point2f(shift_) - mean_shift_) < 1.5;
}

cv::Point Aligner::Align(const Model& model, const Picture& frame, const TileBits& hidden,
                         float elapsed_seconds) {
  if (probes_.empty()) return {};
  // All probes at first, then one a frame.
  do {
    Choose(model, hidden, probes_[turn_ % probes_.size()]);
  } while (++turn_ < probes_.size());
  shift_ = Search(frame.y);
  mean_shift_ +=
      std::min(elapsed_seconds / kDriftSeconds, 0.1F) * (cv::Point2f(shift_) - mean_shift_);
  return shift_;
}

cv::Point Aligner::Search(const cv::Mat& luma) const {
  const float unmoved = Cost(luma, {}, 1);
  if (unmoved < kSteadyCost) return {};
  float cost = 0;
  cv::Point best = Descend(luma, Cost(luma, shift_, 1) < unmoved ? shift_ : cv::Point(), 1, cost);
  if (cost > kLostCost ||
      (cost > kDoubtfulCost && (best != cv::Point() || shift_ != cv::Point()))) {
    const int step = std::max(reach_ / 4, 1);
    cv::Point rough;
    float least = 1;
    for (int y = -4; y <= 4; ++y) {
      for (int x = -4; x <= 4; ++x) {
        const float here = Cost(luma, cv::Point(x, y) * step, 3);
        if (here >= least) continue;
        least = here;
        rough = cv::Point(x, y) * step;
      }
    }
    rough = Descend(luma, rough, std::max(step / 2, 1), least);
    if (least < cost) {
      cost = least;
      best = rough;
    }
  }
  return cost < kWorthwhileShare * unmoved ? best : cv::Point();
}

}  // namespace rankmask
