#include "solvers/batch/problem.h"

#include <algorithm>
#include <cmath>

#include "solvers/worker_pool.h"

namespace rankmask {

Problem::Problem(Matrix x, BatchOptions options, WorkerPool* pool, IterationObserver observer)
    : x_(std::move(x)), options_(std::move(options)), pool_(pool), observer_(std::move(observer)) {
  constexpr Index kNoiseSamples = 1 << 15;
  for (Index i = 0; i < x_.size(); ++i) {
    if (std::isnan(x_(i))) missing_.push_back(i);
  }
  const Index observed = x_.size() - std::ssize(missing_);
  observed_ = static_cast<double>(observed);
  // Random steps, as a fixed one could fall in with the length of a row or a column.
  std::mt19937 random(1);
  std::uniform_int_distribution<Index> step(1, 1 + 2 * (observed / kNoiseSamples));
  for (Index i = 0; i < x_.size(); i += step(random)) {
    if (!std::isnan(x_(i))) noise_samples_.push_back(i);
  }
  for (const Index i : missing_) x_(i) = 0;
  norm_ = x_.norm();
  // Black borders hold no component, however much of a frame they take.
  fillable_ = options_.errors_cluster ? static_cast<double>((x_.array() != 0).count()) : observed_;
}

void Problem::FillMissing(const Matrix& low_rank) {
  for (const Index i : missing_) x_(i) = low_rank(i);
}

void Problem::ForEachColumn(absl::FunctionRef<void(Index)> body) const {
  constexpr Index kEntriesPerJob = 1 << 16;
  const Index width = 1 + kEntriesPerJob / x_.rows();
  const Index columns = x_.cols();
  ParallelFor(pool_, static_cast<int>((columns + width - 1) / width), [&](int job) {
    for (Index j = job * width; j < std::min((job + 1) * width, columns); ++j) body(j);
  });
}

double Problem::SumOverColumns(absl::FunctionRef<double(Index)> term) const {
  Vector terms(x_.cols());
  ForEachColumn([&](Index j) { terms[j] = term(j); });
  return terms.sum();
}

double Problem::FirstBound() const {
  const Vector samples = x_.reshaped()(noise_samples_);
  const double mean_size =
      SumOverColumns([&](Index j) { return x_.col(j).lpNorm<1>(); }) / observed_;
  return 2 * std::max(RobustDeviation(samples), mean_size);
}

double Problem::NoiseLevel(const Matrix& low_rank) const {
  return RobustDeviation(x_.reshaped()(noise_samples_) - low_rank.reshaped()(noise_samples_));
}

double Problem::NoiseEdge(double bound) const {
  // Errors that cluster add up faster than independent ones.
  constexpr double kClusterFactor = 6;
  // A component that fills the matrix up to the bound must pass, however few the columns are.
  constexpr double kFullComponentShare = 0.6;
  const auto rows = static_cast<double>(x_.rows());
  const auto columns = static_cast<double>(x_.cols());
  // The nuclear norm's bias must fit within the bound too, which takes the weight of convex theory.
  const double reach = options_.surrogate == "nuclear" ? std::sqrt(std::max(rows, columns))
                                                       : std::sqrt(rows) + std::sqrt(columns);
  const double edge = (options_.errors_cluster ? kClusterFactor : 1) * options_.rank_weight *
                      reach * std::sqrt(observed_share());
  const double full_component = std::sqrt(fillable_ * observed_share());
  return bound * std::min(edge, kFullComponentShare * full_component);
}

Index Problem::TargetRank() const {
  const Index side = std::min(x_.rows(), x_.cols());
  if (options_.rank > 0) return std::min<Index>(options_.rank, side);
  Matrix clipped = Clip(x_.array(), FirstBound());
  if (clipped.rows() < clipped.cols()) clipped.transposeInPlace();
  const Vector values = RightSpectrum(clipped, pool_).values;
  Index rank = 1;
  for (Index next = 2; next <= side / 2; ++next) {
    if (values[next - 1] * values[rank] > values[rank - 1] * values[next]) rank = next;
  }
  return rank;
}

double Problem::tolerated_squared_error() const { return std::pow(options_.tolerance * norm_, 2); }

bool Problem::Finished(double squared_error, int stage, double objective) {
  squared_error_ = squared_error;
  ++iterations_;
  if (observer_) observer_({stage, objective, std::sqrt(squared_error) / norm_});
  return squared_error <= tolerated_squared_error() || iterations_ >= options_.max_iterations;
}

Decomposition Problem::Conclude(Split split) const {
  constexpr double kRankResolution = 1e-6;
  const Vector& values = split.singular_values;
  const Index rank =
      values.size() == 0 ? 0 : (values.array() > kRankResolution * values[0]).count();
  for (const Index i : missing_) split.sparse(i) = 0;
  return {.low_rank = std::move(split.low_rank),
          .sparse = std::move(split.sparse),
          .iterations = iterations_,
          .converged =
              iterations_ < options_.max_iterations || squared_error_ <= tolerated_squared_error(),
          .rank = static_cast<int>(rank),
          .relative_error = std::sqrt(squared_error_) / norm_,
          .rmse = std::sqrt(squared_error_ / observed_)};
}

}  // namespace rankmask
