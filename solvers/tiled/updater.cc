#include "solvers/tiled/updater.h"

#include <cmath>
#include <numbers>
#include <utility>

#include "solvers/mask/morphology.h"

namespace rankmask {

Updater::Updater(const Grid& grid, const SolverOptions& options)
    : learner_(grid, options),
      watcher_(grid),
      ghost_finder_(grid),
      sampled_at_(grid.tiles()),
      settled_(grid.cells),
      ghosts_(grid.cells),
      ghost_bits_(grid) {}

void Updater::Reset() {
  learner_.Reset();
  watcher_.Reset();
  seconds_ = clock_ = clock_before_ = 0;
  std::fill(sampled_at_.begin(), sampled_at_.end(), 0);
}

void Updater::Retune(const SolverOptions& options) {
  learner_.SetSurrogate(options.surrogate);
  watcher_.SetHold(options.hold_seconds);
}

bool Updater::Strikes(double lead) const {
  return std::floor(clock_ + lead) != std::floor(clock_before_ + lead);
}

void Updater::Plan(const Model& model, const Observation& seen, const BitMask& objects,
                   float elapsed_seconds) {
  // A young model samples every frame, and slows down as it learns.
  const float interval = std::min(model.age_seconds / P(ramp, 12), P(interval, 0.2));
  seconds_ += elapsed_seconds;
  clock_before_ = clock_;
  if (elapsed_seconds > 0) clock_ += std::min(elapsed_seconds / interval, 1.0F);
  if (!Strikes(0)) return;
  for (int row = 0; row < model.grid.rows; ++row) watcher_.settled().WriteRow(row, settled_);
  ghost_finder_.Find(model, *seen.frame, seen.shift, objects, settled_, ghosts_);
}

WindowTally Updater::UpdateRow(int row, Observation& seen, Model& model) {
  if (Strikes(0)) AbsorbGhosts(row, seen, model);
  const double lead = row * std::numbers::phi;
  if (!Strikes(lead)) return {};

  // A tile that matches its mean has little to teach, so it sits out most turns.
  const auto turn = static_cast<int64_t>(clock_ + lead);
  const int idle_turns = model.age_seconds < P(idleage, 0.5) ? 1 : P(idle, 1);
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
  ghost_bits_.ReadRow(ghosts_, row);
  TileFitter fitter(model, seen);
  for (int column = 0; column < model.grid.columns; ++column) {
    if (ghost_bits_(column, row) == 0) continue;
    const int tile = model.grid.Index(column, row);
    const CellBits cells = ghost_bits_(column, row) & ~fitter.Excluded(column, row);
    model.Seed(tile, fitter.FitLight(column, row), cells, seen.lighting.gain()(tile));
    seen.masked(column, row) &= ~cells;
    seen.raised(column, row) &= ~cells;
    watcher_.Forget(column, row, cells);
  }
}

void Updater::UpdateTile(TileFitter& fitter, int column, int row, const Observation& seen,
                         Model& model, WindowTally& tally) {
  const int tile = model.grid.Index(column, row);
  const CellBits excluded = fitter.Excluded(column, row);
  Lesson lesson{
      .hidden = seen.hidden(column, row) | excluded,
      .blinked = seen.blinked(column, row),
      .elapsed_seconds = static_cast<float>(seconds_ - std::exchange(sampled_at_[tile], seconds_))};
  const TileFit& fit = fitter.Fit(column, row, lesson.hidden);
  const cv::Vec3f offset = seen.lighting.Offset(seen.moments, model.moments, tile);
  lesson.coherent = offset.dot(offset) > P(coh, 0.15) * seen.lighting.misfit()(tile);
  const Watcher::Verdict verdict =
      watcher_.Watch(model, seen, column, row, fit, lesson.elapsed_seconds);
  if (verdict.restless) lesson.hidden = excluded;
  learner_.Learn(tile, fit, lesson, model, tally);
  if (verdict.expired != 0) model.Seed(tile, fit, verdict.expired, seen.lighting.gain()(tile));
}

}  // namespace rankmask
