#include "solvers/batch/decompose.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "solvers/batch/methods/methods.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

struct Method {
  std::string_view name;
  Split (*solve)(Problem&);
  std::string_view surrogate;  // What "auto" stands for.
  double matrices;             // How many the size of X it holds at its peak.
};

constexpr std::array kMethods = {
    Method{"nncrpca", SolveNncrpca, "nncrpca", 2},
    Method{"ncrpca", SolveNcrpca, "gamma", 4},
    Method{"ialm", SolveIalm, "nuclear", 5},
    Method{"godec", SolveGodec, "nuclear", 3},
    Method{"regl1-alm", SolveRegl1Alm, "nuclear", 4},
    Method{"outlier-pursuit", SolveOutlierPursuit, "nuclear", 5},
};

const Method& FindMethod(std::string_view name) {
  return *std::find_if(kMethods.begin(), kMethods.end(),
                       [&](const Method& method) { return method.name == name; });
}

std::vector<std::string> SurrogateChoices() {
  std::vector<std::string> names = SurrogateNames();
  names.insert(names.begin(), "auto");
  return names;
}

absl::Status CheckData(const Matrix& x) {
  // Squares of squares must stay finite and above zero.
  constexpr double kLargest = 1e60;
  if (x.size() == 0) return absl::InvalidArgumentError("the matrix is empty");
  double largest = 0;
  Vector row_counts = Vector::Zero(x.rows());
  for (Index j = 0; j < x.cols(); ++j) {
    if (x.col(j).array().isNaN().all()) {
      return absl::InvalidArgumentError(
          fmt::format("column {} (from 0) is all NaN, so nothing can complete it", j));
    }
    for (Index i = 0; i < x.rows(); ++i) {
      largest = std::max(largest, std::abs(x(i, j)));
      row_counts[i] += std::isnan(x(i, j)) ? 0 : 1;
    }
  }
  if (Index row = 0; row_counts.minCoeff(&row) == 0) {
    return absl::InvalidArgumentError(
        fmt::format("row {} (from 0) is all NaN, so nothing can complete it", row));
  }
  if (largest > kLargest || (largest > 0 && largest < 1 / kLargest)) {
    return absl::InvalidArgumentError(fmt::format(
        "the largest entry has size {:g}; use {:g} to {:g}, and NaN for a missing entry", largest,
        1 / kLargest, kLargest));
  }
  return absl::OkStatus();
}

}  // namespace

BatchOptions BatchOptions::ForVideo() {
  BatchOptions options;
  options.tolerance = 1e-3;
  options.rank = 1;
  options.errors_cluster = true;
  return options;
}

const std::vector<Setting<BatchOptions>>& BatchSettings() {
  using O = BatchOptions;
  static const std::vector<Setting<O>> kSettings = {
      Declare("solver", &O::solver, ChoiceRule(BatchSolverNames()), "The method."),
      Declare("surrogate", &O::surrogate, ChoiceRule(SurrogateChoices()),
              "The rank surrogate; auto is the one in the method's paper."),
      Declare("tolerance", &O::tolerance, NumberRule(1e-12, 0.5),
              "The relative error at which to stop."),
      Declare("max_iterations", &O::max_iterations, IntegerRule(1, 1000000),
              "The most low-rank steps."),
      Declare("rank_weight", &O::rank_weight, NumberRule(0.001, 1000),
              "A factor on the weight of the low-rank term against the sparse one."),
      Declare("sparse_norm", &O::sparse_norm, ChoiceRule({"l1", "l21"}),
              "For ncrpca: errors in single entries, or in whole columns."),
      Declare("rank", &O::rank, IntegerRule(0, 100000),
              "For godec and regl1-alm: the highest rank; 0 takes it from the widest gap between "
              "singular values."),
      Declare("sparsity", &O::sparsity, NumberRule(0, 0.9),
              "For godec: the share of entries that may be errors."),
  };
  return kSettings;
}

std::vector<std::string> BatchSolverNames() {
  std::vector<std::string> names;
  names.reserve(kMethods.size());
  for (const Method& method : kMethods) names.emplace_back(method.name);
  return names;
}

absl::StatusOr<Decomposition> Decompose(Matrix x, const BatchOptions& options, WorkerPool* pool,
                                        const IterationObserver& observer) {
  BatchOptions chosen = options;
  for (const Setting<BatchOptions>& setting : BatchSettings()) {
    RETURN_IF_ERROR(ApplySetting(BatchSettings(), setting.key, setting.get(options), chosen));
  }
  RETURN_IF_ERROR(CheckData(x));
  const Method& method = FindMethod(chosen.solver);
  if (chosen.surrogate == "auto") chosen.surrogate = method.surrogate;

  Problem problem(std::move(x), chosen, pool, observer);
  if (problem.norm() == 0) return Decomposition{problem.x(), problem.x()};
  return problem.Conclude(method.solve(problem));
}

double DecompositionBytes(const BatchOptions& options, Index rows, Index columns, int threads) {
  constexpr double kSquareMatrices = 3;  // For the eigenvectors of a full Gram matrix.
  constexpr double kBasisColumns = 64;   // For the singular vectors of a low rank.
  const double entries = static_cast<double>(rows) * static_cast<double>(columns);
  const double side = static_cast<double>(std::min(rows, columns));
  const double transposed = rows < columns ? 1 : 0;
  const double bases = std::min(kBasisColumns / side, 2.0);
  return sizeof(double) * ((FindMethod(options.solver).matrices + transposed + bases) * entries +
                           (kSquareMatrices + threads) * side * side);
}

}  // namespace rankmask
