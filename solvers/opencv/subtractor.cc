#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "rankmask/opencv.h"
#include "solvers/solver.h"

namespace rankmask {
namespace {

void ThrowIfFailed(const absl::Status& status) {
  if (!status.ok()) CV_Error(cv::Error::StsBadArg, std::string(status.message()));
}

class Subtractor final : public cv::BackgroundSubtractor {
 public:
  Subtractor(double fps, SolverOptions options) : fps_(fps), options_(std::move(options)) {}

  void apply(cv::InputArray input, cv::OutputArray mask, double learning_rate) override {
    const cv::Mat image = input.getMat();
    if (image.type() != CV_8UC1 && image.type() != CV_8UC3 && image.type() != CV_8UC4) {
      CV_Error(cv::Error::StsUnsupportedFormat,
               "the frame is " + cv::typeToString(image.type()) + "; use 8-bit grey, BGR or BGRA");
    }
    if (!solver_ || image.size() != size_ || image.type() != type_ || learning_rate >= 1) {
      Restart(image);
    }
    solver_->Freeze(learning_rate == 0 && learned_);
    const double seconds = static_cast<double>(frames_++) / fps_;
    const ModelState state = solver_->Step(ToPicture(image), seconds, mask_).state;
    if (state != ModelState::kDegraded) learned_ = state == ModelState::kTracking;
    mask_.ToImage().copyTo(mask);
  }

  void getBackgroundImage(cv::OutputArray image) const override {
    if (!solver_) return image.release();
    const Picture background = solver_->Background();
    if (type_ == CV_8UC1) return background.y.copyTo(image);
    std::vector<cv::Mat> planes = {background.y, {}, {}};
    cv::resize(background.v, planes[1], size_);
    cv::resize(background.u, planes[2], size_);
    cv::Mat ycrcb;
    cv::merge(planes, ycrcb);
    cv::cvtColor(ycrcb, image, cv::COLOR_YCrCb2BGR);
  }

  void clear() override { solver_.reset(); }
  cv::String getDefaultName() const override { return "BackgroundSubtractor.rankmask"; }

 private:
  void Restart(const cv::Mat& image) {
    absl::StatusOr<std::unique_ptr<Solver>> solver = MakeSolver(options_, image.size());
    ThrowIfFailed(solver.status());
    solver_ = *std::move(solver);
    size_ = image.size();
    type_ = image.type();
    learned_ = false;
  }

  // OpenCV's own conversion to I420 refuses odd sizes, and picks chroma samples without averaging.
  Picture ToPicture(const cv::Mat& image) {
    if (image.channels() == 1) return {image, {}, {}};
    cv::cvtColor(image, picture_.y, cv::COLOR_BGR2GRAY);
    cv::resize(image, half_, ChromaSize(size_), 0, 0, cv::INTER_AREA);
    cv::cvtColor(half_, half_ycrcb_, cv::COLOR_BGR2YCrCb);
    cv::extractChannel(half_ycrcb_, picture_.v, 1);
    cv::extractChannel(half_ycrcb_, picture_.u, 2);
    return picture_;
  }

  const double fps_;
  const SolverOptions options_;
  std::unique_ptr<Solver> solver_;
  cv::Size size_;
  int type_ = 0;
  int64_t frames_ = 0;
  bool learned_ = false;
  cv::Mat half_;
  cv::Mat half_ycrcb_;
  Picture picture_;
  BitMask mask_;
};

}  // namespace

cv::Ptr<cv::BackgroundSubtractor> CreateBackgroundSubtractor(double fps,
                                                             const SolverOptions& options) {
  if (!std::isfinite(fps) || fps <= 0) {
    ThrowIfFailed(BadValueError("fps", std::to_string(fps), "a positive rate"));
  }
  ThrowIfFailed(Validate(options));
  return cv::makePtr<Subtractor>(fps, options);
}

}  // namespace rankmask
