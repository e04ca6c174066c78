#include "solvers/tiled/learner.h"

#include <cmath>

#include "solvers/kernels/window.h"
#include "solvers/tiled/large_vector.h"

namespace rankmask {
namespace {

constexpr float kMemorySeconds = 16;
constexpr float kMostRate =
    1.0F / 16;                     // However slow the camera, noise takes some samples to know.
constexpr float kMeanPace = 1.6F;  // The mean learns this much faster than the noise.
constexpr float kClip = 16;
constexpr float kCoherentClip = 8;

constexpr uint32_t kLeastWindow = 4;
constexpr float kBasisMemorySamples = 80;
constexpr int kMostRounds = 3;
// Mean squares in grey levels. Variation this small is under the floors of the scores, so no basis
// for it could change a mask.
constexpr float kCalmEnergy = 9;
constexpr float kLeastNoiseEnergy = 7;

// Noise that was learned before a basis came to explain it is stale, and should go quickly. A lull
// is no such reason, as the next gust will come.
float Eagerness(const TileEnergy& energy) {
  const float total = (2 * energy.luma + energy.chroma) / 3;
  return std::max(total / (2 * energy.unexplained + kLeastNoiseEnergy), 1.0F);
}

}  // namespace

Learner::Learner(const Grid& grid, const SolverOptions& options)
    : length_(options.max_rank > 0 ? options.window_length : 1),
      hop_(options.window_hop),
      taken_(grid.tiles()),
      samples_(LargeVector<TileSample>(static_cast<size_t>(grid.tiles()) * length_)),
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
  const size_t slot = static_cast<size_t>(tile) * length_ + taken_[tile] % length_;
  const uint32_t taken = ++taken_[tile];
  const TileEnergy energy =
      TakeSample(fit, model.memory[tile].noise, lesson.hidden, samples_[slot]);
  missing_[slot] = lesson.hidden;

  const float elapsed = lesson.elapsed_seconds;
  const float rate = std::min(elapsed / kMemorySeconds, kMostRate);
  const float energy_rate = std::max(elapsed / std::max(model.age_seconds, elapsed), 3 * rate);
  const auto follow = [&](float& usual, float now) { usual += energy_rate * (now - usual); };
  follow(model.luma_energy(tile), energy.luma);
  follow(model.chroma_energy(tile), energy.chroma);
  follow(model.unexplained_energy(tile), energy.unexplained);
  const LearnRule rule{.hidden = lesson.hidden,
                       .blinked = lesson.coherent ? 0 : lesson.blinked & ~lesson.hidden,
                       .noise_rate = std::min(rate * Eagerness(energy), kMostRate * 2),
                       .mean_rate = kMeanPace * rate,
                       .light_rate = elapsed / (elapsed + kMemorySeconds),
                       .clip = lesson.coherent ? kCoherentClip : kClip};
  LearnCells(fit, model.weights[tile], rule, model.means[tile], model.memory[tile]);
  model.Describe(tile);

  // The tile's index staggers the windows, so that no frame pays for all of them.
  if (model.max_rank > 0 && taken >= kLeastWindow && (taken + tile) % hop_ == 0) {
    SlideWindow(tile, model, tally);
  }
}

void Learner::SlideWindow(int tile, Model& model, WindowTally& tally) const {
  Spectrum& spectrum = model.spectra[tile];
  if (model.luma_energy(tile) + model.chroma_energy(tile) < kCalmEnergy) {
    spectrum.rank = 0;
    return;
  }
  const size_t ring = static_cast<size_t>(tile) * length_;
  const size_t count = std::min<size_t>(length_, taken_[tile]);
  // What stays put through a window is not variation. Were it let in, the basis would take in a
  // faint object that has stopped long before the mean does.
  std::array<TileSample, kMaxWindow> centred;
  CentreSamples(std::span(samples_).subspan(ring, count), centred.data());
  const Window window{std::span(centred).first(count), std::span(missing_).subspan(ring, count)};
  const auto hop = static_cast<float>(hop_);
  const WindowRule rule{.noise = std::sqrt(model.unexplained_energy(tile) / 2 + kLeastNoiseEnergy),
                        .keep = std::exp(-hop / kBasisMemorySamples),
                        .weight = hop / static_cast<float>(length_),
                        .max_rounds = kMostRounds};
  tally.rounds += SolveWindow(window, rule, shrink_, model.Basis(tile), spectrum);
  ++tally.windows;
  const float remembered_samples = hop / (1 - rule.keep);
  for (int k = 0; k < spectrum.rank; ++k) {
    spectrum.spreads[k] = spectrum.values[k] / std::sqrt(remembered_samples);
  }
}

}  // namespace rankmask
