// A temporal median shows whatever stays longest. Here each frame's vote is weighted by how likely
// it is to show the scene and not an object, judged against the last median, for a few rounds.

#include "solvers/batch/background/empty_scene.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "solvers/batch/background/outline_evidence.h"
#include "solvers/batch/background/relighting.h"
#include "solvers/batch/background/robust_subspace.h"
#include "solvers/batch/background/shake.h"
#include "solvers/batch/background/weighted_median.h"
#include "solvers/batch/bases.h"
#include "solvers/batch/clip_matrix.h"
#include "solvers/reduced_size.h"
#include "solvers/worker_pool.h"

namespace rankmask {
namespace {

constexpr double kMostWorkingPixels = 160000;
constexpr int kRounds = 3;
// A vote weighs exp(kEvidenceGain * evidence): evidence of 0.25 outvotes 150 frames.
constexpr double kEvidenceGain = 20;

struct Witness {
  Picture picture;
  Relighting relighting;  // To the light of the median frame.
  OutlineView view;
  cv::Mat weights;
};

Witness MakeWitness(const Picture& picture, const Vector& thumbnail, const Vector& typical) {
  const cv::Size size = ReducedSize(picture.size(), kMostWorkingPixels);
  std::vector<cv::Mat> planes;
  for (const cv::Mat& plane : Planes(picture)) {
    cv::resize(plane, planes.emplace_back(), size, 0, 0,
               size.width < plane.cols ? cv::INTER_AREA : cv::INTER_LINEAR);
  }
  const Relighting relighting = FitRelighting(thumbnail, typical, size);
  cv::multiply(planes[0], relighting.local, planes[0], 1, CV_8U);
  return {picture, relighting, OutlineView(std::move(planes)), cv::Mat::ones(size, CV_32FC1)};
}

void Reweigh(std::vector<Witness>& witnesses, WorkerPool* pool) {
  std::vector<cv::Mat> planes;
  for (size_t plane = 0; plane < witnesses[0].view.planes.size(); ++plane) {
    std::vector<Vote> votes;
    for (const Witness& witness : witnesses) {
      votes.push_back({witness.view.planes[plane], witness.weights, {}});
    }
    planes.push_back(WeightedMedian(votes, pool));
  }
  const OutlineView background(std::move(planes));
  ParallelFor(pool, static_cast<int>(witnesses.size()), [&](int i) {
    cv::exp(kEvidenceGain * OutlineEvidence(witnesses[i].view, background), witnesses[i].weights);
  });
}

// A camera's automatic exposure answers to the objects in view, so the empty scene has that of the
// emptiest frames. Frames in quite another light, at night for one, have no say.
float EmptyExposure(const std::vector<Witness>& witnesses) {
  constexpr float kSameLight = 0.1F;
  std::vector<std::pair<int, float>> clutter_and_gain;
  for (const Witness& witness : witnesses) {
    if (std::abs(witness.relighting.overall - 1) > kSameLight) continue;
    clutter_and_gain.emplace_back(cv::countNonZero(witness.weights < 0.5),
                                  witness.relighting.overall);
  }
  if (clutter_and_gain.empty()) return 1;
  std::sort(clutter_and_gain.begin(), clutter_and_gain.end());
  const int emptiest_tenth = clutter_and_gain[clutter_and_gain.size() / 10].first;
  std::vector<double> gains;
  for (const auto& [clutter, gain] : clutter_and_gain) {
    if (clutter <= emptiest_tenth) gains.push_back(gain);
  }
  return static_cast<float>(1 / Quantile(Vector::Map(gains.data(), std::ssize(gains)), 0.5));
}

Picture FullSizeMedian(std::vector<Witness>& witnesses, WorkerPool* pool) {
  const float exposure = EmptyExposure(witnesses);
  for (Witness& witness : witnesses) witness.relighting.local *= exposure;
  const auto median = [&](cv::Mat Picture::*plane) {
    std::vector<Vote> votes;
    for (const Witness& witness : witnesses) {
      votes.push_back({witness.picture.*plane, witness.weights,
                       plane == &Picture::y ? witness.relighting.local : cv::Mat()});
    }
    return WeightedMedian(votes, pool);
  };
  if (!witnesses[0].picture.has_colour()) return {median(&Picture::y), {}, {}};
  return {median(&Picture::y), median(&Picture::u), median(&Picture::v)};
}

}  // namespace

EmptyScene FindEmptyScene(std::vector<Picture> samples, std::string_view filter, WorkerPool* pool) {
  RemoveShake(samples, pool);
  const Matrix thumbnails = Thumbnails(samples);
  const std::vector<bool> damaged = FindDamagedFrames(thumbnails, filter);
  const Vector typical = MedianColumn(thumbnails);
  const bool colour = std::any_of(samples.begin(), samples.end(),
                                  [](const Picture& sample) { return sample.has_colour(); });
  EmptyScene scene;
  std::vector<Witness> witnesses;
  for (size_t i = 0; i < samples.size(); ++i) {
    const Picture& sample = samples[i];
    if (damaged[i]) {
      scene.set_aside.push_back(i);
      continue;
    }
    witnesses.push_back(
        MakeWitness(sample.has_colour() == colour ? sample : Conform(sample, sample.size(), colour),
                    thumbnails.col(static_cast<Index>(i)), typical));
  }
  for (int round = 0; round < kRounds; ++round) Reweigh(witnesses, pool);
  scene.picture = FullSizeMedian(witnesses, pool);
  return scene;
}

}  // namespace rankmask
