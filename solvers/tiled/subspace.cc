#include "solvers/tiled/subspace.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>

#include "solvers/kernels/window.h"

namespace rankmask {
namespace {

constexpr int kMaxPowerSteps = 8;
constexpr float kPowerTolerance = 0.01F;
constexpr float kSparseDeviations = 4;
constexpr float kEdgeMargin = 1.5F;
// A change to the window with less energy than this, in squared noise edges, is not worth a round.
constexpr float kSettledChange = 0.25F;

// Solves one window with matrices of a fixed size, padded with zeros, which Eigen unrolls.
template <int kSize>
class WindowSolver {
 public:
  WindowSolver(const Window& window, const WindowRule& rule, std::span<TileVector> basis,
               Spectrum& spectrum)
      : window_(window),
        rule_(rule),
        basis_(basis),
        spectrum_(spectrum),
        old_rank_(spectrum.rank),
        length_(static_cast<int>(window.samples.size())),
        edge_(NoiseEdge(rule.noise, length_)) {
    for (int k = 0; k < old_rank_; ++k) {
      columns_[k] = basis[k];
      scale_[k] = std::sqrt(rule.keep) * spectrum.values[k] / (kBasisOne * edge_);
    }
    for (int j = 0; j < length_; ++j) {
      WidenSample(window.samples[j], columns_[old_rank_ + j]);
      scale_[old_rank_ + j] = std::sqrt(rule.weight) / (kLevel * edge_);
    }
    for (int j = 0; j < old_rank_ + length_; ++j) Multiply(j, j + 1);
  }

  int Solve(const Shrinkage& shrink) {
    int rounds = 1;
    LowRankStep(shrink);
    // At rank 0 the sparse step could only take energy away, so the rank would stay 0.
    for (; rounds < rule_.max_rounds && spectrum_.rank > 0 && SparseStep(); ++rounds) {
      LowRankStep(shrink);
    }
    return rounds;
  }

 private:
  using Vector = Eigen::Matrix<float, kSize, 1>;
  using Matrix = Eigen::Matrix<float, kSize, kSize>;

  // Brings column j of the Gram matrix up to date against the first `count` columns.
  void Multiply(int j, int count) {
    DotColumns(columns_[j], std::span(columns_).first(count), &gram_(0, j));
    for (int i = 0; i < count; ++i) gram_(j, i) = gram_(i, j) *= scale_[i] * scale_[j];
  }

  // Finds singular vectors one at a time by power iteration on the Gram matrix of A, the scaled
  // columns. Each is projected out of A before the next, so the basis is orthonormal by
  // construction, however early an iteration stops and however long the run.
  void LowRankStep(const Shrinkage& shrink) {
    Matrix left = gram_;
    std::array<Vector, kMaxRank> recipes;  // u = A recipe
    int rank = 0;
    for (; rank < static_cast<int>(basis_.size()) && left.trace() > 1; ++rank) {
      int strongest = 0;  // Most often the old basis vector: a warm start.
      left.diagonal().maxCoeff(&strongest);
      Vector direction = left.col(strongest).normalized();
      Vector image = left.lazyProduct(direction);
      float energy = direction.dot(image);
      for (int step = 0; step < kMaxPowerSteps; ++step) {
        direction = image.normalized();
        image = left.lazyProduct(direction);
        const float before = std::exchange(energy, direction.dot(image));
        if (energy - before < kPowerTolerance * energy) break;
      }
      const float value = std::sqrt(energy);
      const auto shrunk = static_cast<float>(shrink(value, rank));
      if (!(shrunk > 0)) break;

      Vector& recipe = recipes[rank];
      recipe = direction;
      for (int k = 0; k < rank; ++k) recipe -= loadings_[k].dot(direction) * recipes[k];
      recipe /= value;
      loadings_[rank] = image / value;
      left.noalias() -= loadings_[rank] * loadings_[rank].transpose();
      kept_[rank] = shrunk / value;
      spectrum_.values[rank] = shrunk * edge_;
      const Vector weights = recipe.cwiseProduct(scale_) * kBasisOne;
      CombineColumns(std::span(columns_).first(old_rank_ + length_), weights.data(), basis_[rank]);
    }
    spectrum_.rank = rank;
  }

  // Returns whether the sparse part moved enough to matter to the basis.
  bool SparseStep() {
    const float threshold = kSparseDeviations * rule_.noise * kLevel;
    std::array<bool, kSize> moved{};
    float change = 0;
    for (int j = 0; j < length_; ++j) {
      const int column = old_rank_ + j;
      std::array<float, kMaxRank> loadings{};
      for (int k = 0; k < spectrum_.rank; ++k) {
        loadings[k] = kept_[k] * loadings_[k][column] / scale_[column];
      }
      const float step =
          RemoveSparsePart(window_.samples[j], window_.missing[j], basis_.first(spectrum_.rank),
                           loadings.data(), threshold, columns_[column]);
      moved[column] = step > 0;
      change += step * scale_[column] * scale_[column];
    }
    if (change < kSettledChange) return false;
    for (int j = old_rank_; j < old_rank_ + length_; ++j) {
      if (moved[j]) Multiply(j, old_rank_ + length_);
    }
    return true;
  }

  const Window& window_;
  const WindowRule& rule_;
  std::span<TileVector> basis_;
  Spectrum& spectrum_;
  int old_rank_;
  int length_;
  float edge_;
  std::array<TileVector, kSize> columns_;  // The old basis, then the window.
  Vector scale_ = Vector::Zero();          // Takes each column to units of the noise edge.
  Matrix gram_ = Matrix::Zero();
  std::array<Vector, kMaxRank> loadings_;  // A' u
  std::array<float, kMaxRank> kept_{};     // The share of each singular value that shrinking left.
};

}  // namespace

float NoiseEdge(float noise, int length) {
  return kEdgeMargin * noise *
         (std::sqrt(float{kTileValues}) + std::sqrt(static_cast<float>(length)));
}

int SolveWindow(const Window& window, const WindowRule& rule, const Shrinkage& shrink,
                std::span<TileVector> basis, Spectrum& spectrum) {
  constexpr int kUsualSize = 20;
  if (window.samples.size() + spectrum.rank <= kUsualSize) {
    return WindowSolver<kUsualSize>(window, rule, basis, spectrum).Solve(shrink);
  }
  return WindowSolver<kMaxWindow + kMaxRank>(window, rule, basis, spectrum).Solve(shrink);
}

}  // namespace rankmask
