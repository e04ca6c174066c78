#include "solvers/tiled/updater.h"

#include <cmath>
#include <numbers>
#include <utility>

namespace rankmask {
namespace {

constexpr float kSampleSeconds = 0.3F;
// A young model samples this many times in a stretch as long as its age.
constexpr float kYoungSamples = 8;
// After its first moments, a quiet tile takes one turn in this many.
constexpr float kFirstSeconds = 0.5F;
constexpr int kIdleTurns = 4;
constexpr double kHiddenSeconds = 1.5;
// Times the grid's scale, as in a large frame one leaf can fill a tile.
constexpr float kCoherentShare = 0.15F;

}  // namespace

Updater::Updater(const Grid& grid, const SolverOptions& options)
    : learner_(grid, options),
      watcher_(grid),
      ghost_finder_(grid),
      watched_at_(grid.tiles()),
      learned_at_(grid.tiles()),
      ghost_bits_(grid) {}

void Updater::Reset() {
  learner_.Reset();
  watcher_.Reset();
  seconds_ = clock_ = clock_before_ = 0;
  std::fill(watched_at_.begin(), watched_at_.end(), 0);
  std::fill(learned_at_.begin(), learned_at_.end(), 0);
}

void Updater::Retune(const SolverOptions& options) {
  learner_.SetSurrogate(options.surrogate);
  watcher_.SetHold(options.hold_seconds);
}

float Updater::Since(double& last) const {
  return static_cast<float>(seconds_ - std::exchange(last, seconds_));
}

bool Updater::Strikes(double lead) const {
  return std::floor(clock_ + lead) != std::floor(clock_before_ + lead);
}

void Updater::Advance(const Model& model, float elapsed_seconds) {
  // A young model samples every frame, and slows down as it learns.
  const float interval = std::min(model.age_seconds / kYoungSamples, kSampleSeconds);
  seconds_ += elapsed_seconds;
  clock_before_ = clock_;
  if (elapsed_seconds > 0) clock_ += std::min(elapsed_seconds / interval, 1.0F);
}

void Updater::FindGhosts(const Model& model, const Observation& seen, const BitMask& objects,
                         WorkerPool* pool) {
  ghosts_ = Strikes(0) ? &ghost_finder_.Find(model, seen, watcher_, objects, pool) : nullptr;
}

WindowTally Updater::UpdateRow(int row, Observation& seen, Model& model) {
  if (ghosts_ != nullptr) AbsorbGhosts(row, seen, model);
  const double lead = row * std::numbers::phi;
  if (!Strikes(lead)) return {};

  // A tile that matches its mean has little to teach, so it sits out most turns.
  const auto turn = static_cast<int64_t>(clock_ + lead);
  const int idle_turns = model.age_seconds < kFirstSeconds ? 1 : kIdleTurns;
  Columns due;
  for (int column = 0; column < model.grid.columns; ++column) {
    const int tile = model.grid.Index(column, row);
    const bool idle =
        seen.quiet[tile] != 0 && seen.masked(column, row) == 0 && !watcher_.Watches(tile);
    due.AddIf(!idle || turn % idle_turns == 0, column);
  }
  TileFitter fitter(model, seen);
  WindowTally tally;
  due.ForEach(
      [&](int next) {
        const int tile = model.grid.Index(next, row);
        learner_.PrefetchTile(model, tile);
        if (watcher_.Watches(tile)) watcher_.PrefetchTile(tile);
      },
      [&](int column) { UpdateTile(fitter, column, row, seen, model, tally); });
  return tally;
}

void Updater::AbsorbGhosts(int row, Observation& seen, Model& model) {
  ghost_bits_.ReadRow(*ghosts_, row);
  TileFitter fitter(model, seen);
  for (int column = 0; column < model.grid.columns; ++column) {
    if (ghost_bits_(column, row) == 0) continue;
    const int tile = model.grid.Index(column, row);
    const TileFit& fit = fitter.FitLight(column, row);
    // An object may have come over the ghost since the tile's last sample.
    const CellBits covered = watcher_.Watch(model, seen, column, row, fit, 0).unsettled;
    const CellBits cells = ghost_bits_(column, row) & ~covered & ~fitter.Excluded(column, row);
    model.Seed(tile, fit, cells);
    seen.masked(column, row) &= ~cells;
    seen.raised(column, row) &= ~cells;
    watcher_.Forget(column, row, cells);
  }
}

void Updater::UpdateTile(TileFitter& fitter, int column, int row, const Observation& seen,
                         Model& model, WindowTally& tally) {
  const int tile = model.grid.Index(column, row);
  const CellBits excluded = fitter.Excluded(column, row);
  Lesson lesson{.hidden = seen.hidden(column, row) | excluded,
                .blinked = seen.blinked(column, row)};
  const TileFit& fit = fitter.Fit(column, row, lesson.hidden);
  const cv::Vec3f offset = seen.lighting.Offset(seen.moments, model.moments, tile);
  lesson.coherent = offset.dot(offset) > kCoherentShare * static_cast<float>(model.grid.scale) *
                                             seen.lighting.misfit()(tile);
  const Watcher::Verdict verdict =
      watcher_.Watch(model, seen, column, row, fit, Since(watched_at_[tile]));
  if (verdict.restless) lesson.hidden = excluded;
  // A tile that is wholly hidden can only follow the light, which is in no hurry.
  if (lesson.hidden != kAllCells || seconds_ - learned_at_[tile] > kHiddenSeconds) {
    lesson.elapsed_seconds = Since(learned_at_[tile]);
    learner_.Learn(tile, fit, lesson, model, tally);
  }
  if (verdict.expired != 0) model.Seed(tile, fit, verdict.expired);
}

}  // namespace rankmask
