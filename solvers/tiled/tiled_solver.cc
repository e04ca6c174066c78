#include "solvers/tiled/tiled_solver.h"

#include <cstring>
#include <opencv2/imgproc.hpp>

namespace rankmask {
namespace {

// Rank 0 on luma only: a running mean and a fixed threshold. Tiles are yet to come.
class TiledSolver final : public Solver {
 public:
  TiledSolver(const SolverOptions& options, cv::Size size) : size_(size) { Retune(options); }

  StepSummary Step(const Picture& frame, double, BitMask& mask) override {
    if (mean_.empty()) frame.y.convertTo(mean_, CV_32F);
    cv::Mat difference;
    cv::absdiff(frame.y, Background().y, difference);
    const cv::Mat foreground = (difference > threshold_) & ~ignored_;
    if (!frozen_) cv::accumulateWeighted(frame.y, mean_, 0.02);
    mask = BitMask::FromImage(foreground);
    return {.state = ++frames_ > 25 ? ModelState::kTracking : ModelState::kLearning,
            .foreground_ratio = static_cast<double>(mask.Count()) / size_.area()};
  }
  void Reset() override {
    mean_.release();
    frames_ = 0;
  }
  void Freeze(bool frozen) override { frozen_ = frozen; }
  void Retune(const SolverOptions& options) override {
    threshold_ = 50 - 40 * options.sensitivity;
    ignored_ = FillPolygons(options.ignore, size_).ToImage();
  }
  void SetBackground(const Picture& background) override { background.y.convertTo(mean_, CV_32F); }
  Picture Background() const override {
    Picture picture{cv::Mat::zeros(size_, CV_8UC1), {}, {}};
    if (!mean_.empty()) mean_.convertTo(picture.y, CV_8U);
    return picture;
  }
  cv::Mat RankMap() const override { return cv::Mat::zeros(1, 1, CV_8UC1); }
  std::string SaveModel() const override { return {mean_.datastart, mean_.dataend}; }
  absl::Status LoadModel(std::string_view bytes) override {
    if (bytes.size() != size_.area() * sizeof(float)) {
      return absl::FailedPreconditionError("the model is for another frame size");
    }
    mean_.create(size_, CV_32F);
    std::memcpy(mean_.data, bytes.data(), bytes.size());
    frames_ = 25;
    return absl::OkStatus();
  }

 private:
  cv::Size size_;
  cv::Mat mean_;
  cv::Mat ignored_;
  double threshold_ = 0;
  int frames_ = 0;
  bool frozen_ = false;
};

}  // namespace

std::unique_ptr<Solver> MakeTiledSolver(const SolverOptions& options, cv::Size size, WorkerPool*) {
  return std::make_unique<TiledSolver>(options, size);
}

}  // namespace rankmask
