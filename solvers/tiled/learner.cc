#include "solvers/tiled/learner.h"

#include <cmath>

namespace rankmask {

Learner::Learner(const Grid& grid, const SolverOptions& options)
    : length_(options.max_rank > 0 ? options.window_length : 1),
      hop_(options.window_hop),
      taken_(grid.tiles()),
      samples_(static_cast<size_t>(grid.tiles()) * length_),
      missing_(samples_.size()) {}

void Learner::Reset() { std::fill(taken_.begin(), taken_.end(), 0); }

void Learner::PrefetchTile(const Model& model, int tile) const {
  Prefetch(model.means[tile]);
  Prefetch(model.memory[tile]);
  Prefetch(model.weights[tile]);
  Prefetch(model.UsedBasis(tile).data(), model.UsedBasis(tile).size_bytes());
  const size_t slot = static_cast<size_t>(tile) * length_ + taken_[tile] % length_;
  Prefetch(samples_[slot]);
  Prefetch(missing_[slot]);
}

void Learner::Learn(int tile, const TileFit& fit, const Lesson& lesson, Model& model,
                    WindowTally& tally) {
  const CellBits hidden = lesson.hidden;
  const size_t ring = static_cast<size_t>(tile) * length_;
  const size_t slot = ring + taken_[tile] % length_;
  const uint32_t taken = ++taken_[tile];
  const TileEnergy energy = TakeSample(fit, model.memory[tile].noise, hidden, samples_[slot]);
  missing_[slot] = hidden;

  const float rate = std::min(lesson.elapsed_seconds / P(memory, 16), 1.0F / 16);
  const float energy_rate = std::max(1.0F / static_cast<float>(taken), rate * P(erate, 3));
  const auto follow = [&](float& usual, float now) { usual += energy_rate * (now - usual); };
  follow(model.luma_energy(tile), energy.luma);
  follow(model.chroma_energy(tile), energy.chroma);
  follow(model.unexplained_energy(tile), energy.unexplained);
  LearnCells(fit, model.weights[tile],
             {hidden, lesson.coherent ? 0 : lesson.blinked & ~hidden, rate, lesson.elapsed_seconds / (lesson.elapsed_seconds + P(lmem, 16)),
              lesson.coherent ? P(cclip, 8) : P(nclip, 16)},
             model.means[tile], model.memory[tile]);
  model.Describe(tile);

  // The tile's index staggers the windows, so that no frame pays for all of them.
  if (model.max_rank == 0 || (taken + tile) % hop_ != 0 || taken < 4) return;
  Spectrum& spectrum = model.spectra[tile];
  if (model.luma_energy(tile) + model.chroma_energy(tile) < P(calm, 6)) {
    spectrum.rank = 0;
    return;
  }
  const size_t count = std::min<size_t>(length_, taken);
  const Window window{std::span(samples_).subspan(ring, count),
                      std::span(missing_).subspan(ring, count)};
  const float hop = static_cast<float>(hop_);
  const WindowRule rule{std::sqrt(P(wvar, 0.5) * model.unexplained_energy(tile) + P(wfloor, 4)),
                        std::exp(-hop / P(wmem, 80)), hop / static_cast<float>(length_),
                        (int)P(rounds, 2)};
  tally.rounds += SolveWindow(window, rule, shrink_, model.Basis(tile), spectrum);
  ++tally.windows;
  const float samples =
      std::min(hop / (1 - rule.keep), std::max(static_cast<float>(taken) * P(youngs, 100), hop));
  for (int k = 0; k < spectrum.rank; ++k)
    spectrum.spreads[k] = spectrum.values[k] / std::sqrt(samples);
}

}  // namespace rankmask
