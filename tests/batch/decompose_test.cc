#include "solvers/batch/decompose.h"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <limits>

#include "solvers/batch/singular_shrinker.h"
#include "solvers/worker_pool.h"
#include "tests/batch/planted.h"

namespace rankmask {
namespace {

using testing::HasSubstr;

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// Among the observed entries. GoDec's model takes it as known.
double ErrorShare(const Matrix& x, const Matrix& truth) {
  return (0.5 + ((x - truth).array().abs() > 0).count()) / (x.size() - x.array().isNaN().count());
}

class Batch : public testing::Test {
 protected:
  // Adds up to `size` to this share of the entries.
  Matrix Corrupt(Matrix x, double share, double size) {
    std::uniform_real_distribution<double> unit;
    for (Index i = 0; i < x.size(); ++i) {
      if (unit(random_) < share) x(i) += size * (2 * unit(random_) - 1);
    }
    return x;
  }

  Decomposition Solve(const std::string& solver, const Matrix& x) {
    options_.solver = solver;
    return Decompose(x, options_).value();
  }

  void ExpectRecovery(const std::string& solver, const Matrix& x, const Matrix& truth, int rank) {
    const Decomposition found = Solve(solver, x);
    EXPECT_LT(RelativeError(found.low_rank, truth), 1e-5) << solver << ", " << options_.surrogate;
    EXPECT_EQ(found.rank, rank) << solver << ", " << options_.surrogate;
    EXPECT_TRUE(found.converged) << solver;
  }

  std::mt19937 random_{3};
  BatchOptions options_;
};

TEST_F(Batch, ProductsMatchPlainSumsOnEveryInstructionSet) {
  WorkerPool pool(2);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const auto& [rows, depth, width] :
         {std::array<Index, 3>{1, 1, 1}, {25, 7, 5}, {409, 13, 2}, {900, 4, 9}, {30, 0, 3}}) {
      const Matrix a = GaussianMatrix(rows, depth, random_);
      const Matrix b = GaussianMatrix(depth, width, random_);
      const Matrix product = a.lazyProduct(b);
      EXPECT_LT((Times(a, b, &pool) - product).norm(), 1e-10);
      EXPECT_LT((TransposeTimes(a, product, &pool) - a.transpose().lazyProduct(product)).norm(),
                1e-9);
      EXPECT_LT((TransposeTimes(a, a, &pool) - a.transpose().lazyProduct(a)).norm(), 1e-9);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_F(Batch, ShrinkerThresholdsKnownSingularValuesOfAnyShapeAndCount) {
  for (const auto& [rows, columns, rank] :
       {std::array<Index, 3>{200, 90, 2}, {200, 90, 9}, {90, 200, 40}, {5, 5, 5}}) {
    const Matrix u = Orthonormalise(GaussianMatrix(rows, rank, random_));
    const Matrix v = Orthonormalise(GaussianMatrix(columns, rank, random_));
    const Vector values = Vector::LinSpaced(rank, 10, 1);
    const Vector shrunk = (values.array() - 2.5).max(0);
    Matrix z = Times(u * values.asDiagonal(), v.transpose());
    const Vector kept = SingularShrinker(nullptr).Shrink(z, 2.5, MakeShrinkage("nuclear"));
    EXPECT_EQ(kept.size(), (shrunk.array() > 0).count());
    EXPECT_LT(RelativeError(z, Times(u * shrunk.asDiagonal(), v.transpose())), 1e-10);
  }
}

TEST_F(Batch, RecoversPlantedProblemsAtTheCornersOfTheRange) {
  for (const auto& [rank, share] : {std::pair(5, 0.05), {5, 0.2}, {50, 0.05}, {50, 0.2}}) {
    const Matrix truth = PlantLowRank(500, 500, rank, random_);
    const Matrix x = Corrupt(truth, share, 50);
    SCOPED_TRACE(testing::Message() << "rank " << rank << ", errors " << share);
    for (const char* solver : {"nncrpca", "ncrpca", "ialm"}) ExpectRecovery(solver, x, truth, rank);
  }
}

TEST_F(Batch, EverySurrogateRecoversAndNeverRaisesTheObjectiveWithinAStage) {
  const Matrix truth = PlantLowRank(120, 100, 4, random_);
  const Matrix x = Corrupt(truth, 0.1, 10);
  for (const std::string& surrogate : SurrogateNames()) {
    options_.surrogate = surrogate;
    Iteration last{.stage = -1};
    int compared = 0;
    const Decomposition found = Decompose(x, options_, nullptr, [&](const Iteration& next) {
                                  if (next.stage == last.stage) {
                                    EXPECT_LE(next.objective, last.objective * (1 + 1e-12));
                                    ++compared;
                                  }
                                  last = next;
                                }).value();
    EXPECT_GT(compared, 10) << surrogate;
    EXPECT_LT(RelativeError(found.low_rank, truth), 1e-5) << surrogate;
    EXPECT_EQ(found.rank, 4) << surrogate;
  }
}

TEST_F(Batch, FixedRankMethodsRecoverTheirModelsAndFindTheRank) {
  const Matrix truth = PlantLowRank(150, 100, 3, random_);
  const Matrix x = Corrupt(truth, 0.05, 5);
  options_.sparsity = ErrorShare(x, truth);
  ExpectRecovery("godec", x, truth, 3);
  ExpectRecovery("regl1-alm", x, truth, 3);
  EXPECT_LE((Solve("godec", x).sparse.array() != 0).count(), options_.sparsity * x.size());
}

TEST_F(Batch, ColumnMethodsSingleOutPlantedColumns) {
  Matrix x = PlantLowRank(100, 200, 3, random_);
  for (Index j = 0; j < x.cols(); j += 25) x.col(j) = GaussianMatrix(x.rows(), 1, random_);
  options_.sparse_norm = "l21";
  for (const char* solver : {"outlier-pursuit", "ncrpca"}) {
    const Decomposition found = Solve(solver, x);
    EXPECT_EQ(found.rank, 3) << solver;
    for (Index j = 0; j < x.cols(); ++j) {
      EXPECT_EQ(found.sparse.col(j).norm() > 1e-3, j % 25 == 0) << solver << ", column " << j;
    }
  }
}

TEST_F(Batch, CompletesMissingEntriesAmongGrossErrors) {
  const Matrix truth = PlantLowRank(120, 150, 3, random_);
  const Matrix x = Corrupt(Corrupt(truth, 0.03, 5), 0.4, kMissing);
  options_.sparsity = ErrorShare(x, truth);
  for (const char* solver : {"nncrpca", "ncrpca", "ialm", "godec", "regl1-alm"}) {
    ExpectRecovery(solver, x, truth, 3);
  }
}

TEST_F(Batch, NonconvexMethodsKeepDenseNoiseOutOfTheRank) {
  const Matrix truth = PlantLowRank(200, 150, 4, random_);
  const Matrix x = Corrupt(truth + 0.2 * GaussianMatrix(200, 150, random_), 0.1, 10);
  for (const char* solver : {"nncrpca", "ncrpca"}) {
    const Decomposition found = Solve(solver, x);
    EXPECT_EQ(found.rank, 4) << solver;
    EXPECT_LT(RelativeError(found.low_rank, truth), 0.1) << solver;
    EXPECT_LT(found.iterations, 300) << solver;
  }
}

TEST_F(Batch, ScaleAndThreadsChangeNothingAndTheReportedErrorsAreTrue) {
  const Matrix x = Corrupt(PlantLowRank(900, 40, 2, random_), 0.1, 10);
  options_.tolerance = 1e-4;
  WorkerPool pool(3);
  for (const std::string& solver : BatchSolverNames()) {
    const Decomposition plain = Solve(solver, x);
    const double error = (x - plain.low_rank - plain.sparse).norm();
    EXPECT_NEAR(plain.relative_error, error / x.norm(), 1e-10) << solver;
    EXPECT_NEAR(plain.rmse, error / std::sqrt(x.size()), 1e-10) << solver;
    for (const double scale : {1e-40, 255.0, 1e40}) {
      const Decomposition scaled = Decompose(scale * x, options_, &pool).value();
      EXPECT_EQ(scaled.iterations, plain.iterations) << solver;
      EXPECT_LT((scaled.low_rank / scale - plain.low_rank).norm(), 1e-6 * x.norm()) << solver;
    }
  }
}

TEST_F(Batch, DegenerateMatricesGiveFiniteSplits) {
  Matrix spike = Matrix::Zero(60, 50);
  spike(3, 4) = 7;
  for (const std::string& solver : BatchSolverNames()) {
    for (const Matrix& x : {Matrix(Matrix::Zero(4, 3)), Matrix(Matrix::Ones(1, 1)), spike,
                            Matrix(Matrix::Ones(70, 60)), GaussianMatrix(1, 9, random_)}) {
      const Decomposition found = Solve(solver, x);
      EXPECT_LE((x - found.low_rank - found.sparse).norm(), 1e-6 * x.norm()) << solver;
    }
    EXPECT_EQ(Solve(solver, Matrix::Ones(70, 60)).rank, 1) << solver;
  }
}

TEST_F(Batch, FindsTheBackgroundOfAShortClipThatIsMostlyBlack) {
  Matrix truth = Matrix::Zero(2000, 12);
  truth.topRows(400).colwise() =
      (120 + 30 * GaussianMatrix(400, 1, random_).array()).matrix().col(0);
  Matrix x = truth;
  for (Index j = 0; j < x.cols(); ++j) x.block(30 * j, j, 30, 1).setConstant(250);
  options_ = BatchOptions::ForVideo();
  for (const char* solver : {"nncrpca", "ncrpca"}) {
    EXPECT_LT(RelativeError(Solve(solver, x).low_rank, truth), 0.02) << solver;
  }
}

TEST_F(Batch, SaysWhenTheIterationsRanOut) {
  options_.max_iterations = 2;
  const Decomposition found = Solve("nncrpca", Corrupt(PlantLowRank(50, 50, 2, random_), 0.1, 9));
  EXPECT_EQ(found.iterations, 2);
  EXPECT_FALSE(found.converged);
}

TEST_F(Batch, RefusesWhatCannotBeSolved) {
  const auto message = [&](const Matrix& x) { return Decompose(x, options_).status().ToString(); };
  Matrix x = Matrix::Ones(4, 4);
  x(1, 1) = std::numeric_limits<double>::infinity();
  EXPECT_THAT(message(x), HasSubstr("size inf"));
  x.row(1).setConstant(kMissing);
  EXPECT_THAT(message(x), HasSubstr("row 1"));
  EXPECT_THAT(message(x.transpose()), HasSubstr("column 1"));
  EXPECT_THAT(message({}), HasSubstr("empty"));
  options_.solver = "pca";
  EXPECT_THAT(message(x), HasSubstr("solver is pca"));
}

}  // namespace
}  // namespace rankmask
