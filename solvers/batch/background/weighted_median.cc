#include "solvers/batch/background/weighted_median.h"

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <vector>

#include "solvers/worker_pool.h"

namespace rankmask {
namespace {

// Pixels go through in fixed batches, which the compiler turns into vector code.
constexpr int kBatch = 16;
using Batch = Eigen::Array<float, kBatch, 1>;

struct Ballot {
  Batch values;
  Batch weights;
};

// Bisects the 256 levels, which needs no sorting and no branches.
Batch Elect(std::span<const Ballot> ballots) {
  Batch half = Batch::Zero();
  for (const Ballot& ballot : ballots) half += ballot.weights / 2;
  Batch level = Batch::Zero();
  for (int step = 128; step > 0; step /= 2) {
    const Batch trial = level + static_cast<float>(step);
    Batch below = Batch::Zero();
    // Values are whole, so the clamped difference is 1 below the trial and 0 from there on.
    for (const Ballot& ballot : ballots) {
      below += ballot.weights * (trial - ballot.values).max(0.0F).min(1.0F);
    }
    level = (below < half).select(trial, level);
  }
  return level;
}

}  // namespace

cv::Mat WeightedMedian(std::span<const Vote> votes, WorkerPool* pool) {
  const cv::Size size = votes[0].plane.size();
  const cv::Size grid = votes[0].weights.size();
  cv::Mat median(size, CV_8UC1);
  ParallelFor(pool, size.height, [&](int y) {
    const int grid_y = (2 * y + 1) * grid.height / (2 * size.height);
    std::vector<Ballot> ballots(votes.size());
    for (int left = 0; left < size.width; left += kBatch) {
      std::array<int, kBatch> x{};
      std::array<int, kBatch> grid_x{};
      for (int i = 0; i < kBatch; ++i) {
        x[i] = std::min(left + i, size.width - 1);
        grid_x[i] = (2 * x[i] + 1) * grid.width / (2 * size.width);
      }
      for (size_t vote = 0; vote < votes.size(); ++vote) {
        const auto* values = votes[vote].plane.ptr<uint8_t>(y);
        const auto* weights = votes[vote].weights.ptr<float>(grid_y);
        Ballot& ballot = ballots[vote];
        for (int i = 0; i < kBatch; ++i) {
          ballot.values[i] = values[x[i]];
          ballot.weights[i] = weights[grid_x[i]];
        }
        if (votes[vote].gains.empty()) continue;
        const auto* gains = votes[vote].gains.ptr<float>(grid_y);
        for (int i = 0; i < kBatch; ++i) ballot.values[i] *= gains[grid_x[i]];
        ballot.values = ballot.values.rint();
      }
      const Batch levels = Elect(ballots);
      for (int i = 0; i < kBatch; ++i)
        median.at<uint8_t>(y, x[i]) = static_cast<uint8_t>(levels[i]);
    }
  });
  return median;
}

}  // namespace rankmask
