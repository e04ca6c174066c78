// What a camera needs and the papers leave open: training, the mean, the noise, held objects, blank
// frames and new scenes. Each paper's own part is a SubspaceTracker.

#include "solvers/rivals/rival_solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <opencv2/imgproc.hpp>

#include "solvers/frame_timer.h"
#include "solvers/mask/components.h"
#include "solvers/rivals/frame_model.h"
#include "solvers/rivals/subspace_tracker.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

constexpr float kTrainingSeconds = 2;
constexpr int kTrainingFrames = 15;
constexpr float kMeanSeconds = 10;
constexpr float kNoiseSeconds = 1;
constexpr float kLeastNoise = 0.5F;
// At the middle sensitivity, the threshold is this many grey levels plus this many deviations.
constexpr float kBaseThreshold = 16;
constexpr float kThresholdDeviations = 3;
// The model restarts when this share of the frame has been foreground for this long.
constexpr double kFloodShare = 0.65;
constexpr float kFloodSeconds = 0.5F;

// The median of term(i) over an even sample of the pixels outside `objects`, or of all pixels if
// few are outside.
template <typename Term>
float SampledMedian(const cv::Mat& objects, Term term) {
  constexpr int kStride = 13;
  const auto pixels = static_cast<int>(objects.total());
  const bool all = cv::countNonZero(objects) > kFloodShare * pixels;
  std::vector<float> values = {term(0)};
  for (int i = kStride; i < pixels; i += kStride) {
    if (all || objects.data[i] == 0) values.push_back(term(i));
  }
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

class RivalSolver final : public Solver {
 public:
  RivalSolver(const SolverOptions& options, cv::Size size, TrackerMaker make_tracker)
      : size_(size),
        grid_(WorkingGrid(size)),
        make_tracker_(make_tracker),
        support_(grid_, CV_8UC1) {
    Retune(options);
    Reset();
  }

  StepSummary Step(const Picture& frame, double seconds, BitMask& mask) override {
    context_.elapsed_seconds = timer_.Tick(seconds);
    mask.Reset(size_);
    ToFrameVector(frame, grid_, frame_);
    if (model_.mean.size() == 0) model_.mean = frame_;
    if (Contrast(frame_) < 0.1F * Contrast(model_.mean) - 0.5F)
      return {.state = ModelState::kDegraded};

    Separate();
    const bool flooded = cv::countNonZero(support_) > kFloodShare * grid_.area();
    if (!frozen_) {
      flooded_seconds_ = flooded ? flooded_seconds_ + context_.elapsed_seconds : 0;
      if (flooded_seconds_ > kFloodSeconds) {
        Reset();
        return {.scene_changed = true};
      }
      if (training_) {
        Train();
      } else if (!flooded) {
        Learn();
      }
    }
    DrawMask(mask);
    return {.state = training_ ? ModelState::kLearning : ModelState::kTracking,
            .foreground_ratio = static_cast<double>(mask.Count()) / size_.area(),
            .mean_rank = static_cast<double>(model_.subspace.basis.cols())};
  }

  void Reset() override {
    Adopt({});
    training_ = true;
  }
  void Freeze(bool frozen) override { frozen_ = frozen; }
  void Retune(const SolverOptions& options) override {
    options_ = options;
    context_.shrink = MakeShrinkage(options.surrogate);
    ignored_pixels_ = FillPolygons(options.ignore, size_);
    ignored_cells_ = FillPolygons(options.ignore, grid_).ToImage();
  }

  void SetBackground(const Picture& background) override {
    Adopt({});
    ToFrameVector(background, grid_, model_.mean);
  }
  Picture Background() const override {
    if (model_.mean.size() == 0) return {cv::Mat::zeros(size_, CV_8UC1), {}, {}};
    return ToPicture(model_.mean, grid_, size_);
  }
  cv::Mat RankMap() const override {
    return {1, 1, CV_8UC1, cv::Scalar(static_cast<double>(model_.subspace.basis.cols()))};
  }

  std::string SaveModel() const override {
    return model_.mean.size() == 0 ? "" : SaveFrameModel(model_, Owner());
  }
  absl::Status LoadModel(std::string_view bytes) override {
    ASSIGN_OR_RETURN(FrameModel model, LoadFrameModel(bytes, Owner()));
    Adopt(std::move(model));
    return absl::OkStatus();
  }

 private:
  ModelOwner Owner() const { return {options_.method, size_, options_.max_rank}; }

  void Adopt(FrameModel model) {
    model_ = std::move(model);
    tracker_ = make_tracker_(options_, grid_);
    support_ = 0;
    held_seconds_.setZero(grid_.area());
    training_frames_.clear();
    training_ = false;
    trained_seconds_ = 0;
    flooded_seconds_ = 0;
  }

  float Contrast(const FrameVector& x) const {
    const auto luma = x.head(grid_.area()).array();
    return (luma - luma.mean()).abs().mean();
  }

  // Leaves the centred frame in centred_, its misfit in misfit_ and the foreground in support_.
  void Separate() {
    const int pixels = grid_.area();
    const float gain = SampledMedian(
        support_, [&](int i) { return (frame_[i] + 1) / (std::abs(model_.mean[i]) + 1); });
    frame_.head(pixels) /= std::clamp(gain, 0.5F, 2.0F);
    centred_ = frame_ - model_.mean;
    Erase(ignored_cells_, centred_);

    context_.noise = model_.noise;
    context_.threshold = (kBaseThreshold + kThresholdDeviations * model_.noise) *
                         static_cast<float>(std::exp2(1.5 - 3 * options_.sensitivity));
    const Eigen::VectorXf v = tracker_->Separate(centred_, model_.subspace, context_, support_);
    support_.setTo(0, ignored_cells_);
    misfit_ = centred_;
    model_.subspace.Subtract(v, misfit_);
  }

  void Erase(const cv::Mat& pixels, FrameVector& x) const {
    for (int plane = 0; plane < kFramePlanes; ++plane) PlaneOf(x, plane, grid_).setTo(0, pixels);
  }

  float MeasuredNoise() const {
    return std::max(kLeastNoise,
                    1.4826F * SampledMedian(support_, [&](int i) { return std::abs(misfit_[i]); }));
  }

  // Both papers start from a batch of frames. Its median and clipped residuals resist objects.
  void Train() {
    trained_seconds_ += context_.elapsed_seconds;
    const auto count = static_cast<int>(training_frames_.size());
    if (trained_seconds_ * (kTrainingFrames - 1) < kTrainingSeconds * static_cast<float>(count))
      return;
    training_frames_.push_back(frame_);
    model_.noise = MeasuredNoise();
    std::vector<float> values(count + 1);
    for (Eigen::Index i = 0; i < frame_.size(); ++i) {
      for (int k = 0; k <= count; ++k) values[k] = training_frames_[k][i];
      std::nth_element(values.begin(), values.begin() + count / 2, values.end());
      model_.mean[i] = values[count / 2];
    }
    if (trained_seconds_ < kTrainingSeconds) return;
    Eigen::MatrixXf window(frame_.size(), count + 1);
    cv::Mat objects(grid_, CV_8UC1);
    for (int k = 0; k <= count; ++k) {
      centred_ = training_frames_[k] - model_.mean;
      MarkLongPixels(centred_, context_.threshold, objects);
      Erase(objects | ignored_cells_, centred_);
      window.col(k) = centred_;
    }
    model_.subspace.Absorb(window, model_.noise, context_.shrink, options_.max_rank);
    training_frames_.clear();
    training_ = false;
  }

  void Learn() {
    const float elapsed = context_.elapsed_seconds;
    model_.noise += std::min(elapsed / kNoiseSeconds, 1.0F) * (MeasuredNoise() - model_.noise);
    const int pixels = grid_.area();
    for (int i = 0; i < pixels; ++i) {
      held_seconds_[i] = support_.data[i] != 0 ? held_seconds_[i] + elapsed : 0;
      if (held_seconds_[i] <= options_.hold_seconds) continue;
      for (int plane = 0; plane < kFramePlanes; ++plane) {
        model_.mean[plane * pixels + i] += misfit_[plane * pixels + i];
      }
    }
    // Specks are the background's own movement, and objects have a faint rim.
    cv::medianBlur(support_, grown_, 3);
    cv::dilate(grown_, grown_, cv::Mat());
    centred_ -= misfit_;
    Erase(grown_, misfit_);
    centred_ += misfit_;
    tracker_->Learn(centred_, context_, model_.subspace);
    model_.mean += std::min(elapsed / kMeanSeconds, 1.0F) * centred_;
  }

  void DrawMask(BitMask& mask) {
    cv::medianBlur(support_, grown_, 3);
    finder_.Find(BitMask::FromImage(grown_));
    const double smallest = options_.smallest_object_percent / 100 * grid_.area();
    const auto across = [&](int x) { return x * size_.width / grid_.width; };
    const auto down = [&](int y) { return y * size_.height / grid_.height; };
    for (const PixelRun& run : finder_.runs()) {
      if (finder_.components()[run.component].area < smallest) continue;
      for (int y = down(run.y); y < down(run.y + 1); ++y) {
        mask.SetRun(y, across(run.begin), across(run.end));
      }
    }
    for (size_t i = 0; i < mask.words().size(); ++i) mask.words()[i] &= ~ignored_pixels_.words()[i];
  }

  cv::Size size_;
  cv::Size grid_;
  TrackerMaker make_tracker_;
  SolverOptions options_;
  BitMask ignored_pixels_;
  cv::Mat ignored_cells_;
  bool frozen_ = false;
  FrameTimer timer_;

  FrameModel model_;
  std::unique_ptr<SubspaceTracker> tracker_;
  bool training_ = true;
  std::vector<FrameVector> training_frames_;
  float trained_seconds_ = 0;
  float flooded_seconds_ = 0;
  Eigen::ArrayXd held_seconds_;

  TrackerContext context_;
  FrameVector frame_;
  FrameVector centred_;
  FrameVector misfit_;
  cv::Mat support_;
  cv::Mat grown_;
  ComponentFinder finder_;
};

}  // namespace

std::unique_ptr<Solver> MakeGosusSolver(const SolverOptions& options, cv::Size size,
                                        WorkerPool* /*pool*/) {
  return std::make_unique<RivalSolver>(options, size, MakeGosusTracker);
}

std::unique_ptr<Solver> MakeModReprocsSolver(const SolverOptions& options, cv::Size size,
                                             WorkerPool* /*pool*/) {
  return std::make_unique<RivalSolver>(options, size, MakeReprocsTracker);
}

}  // namespace rankmask
