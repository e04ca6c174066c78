#include "pipeline/engine.h"

#include <fmt/format.h>

#include "pipeline/codecs/colour.h"
#include "pipeline/image_file.h"
#include "pipeline/scaling.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

// Saved bytes are the model's width and height, 16 bits each and low byte first, then the solver's.
constexpr size_t kModelHeaderBytes = 4;

absl::StatusOr<Picture> ReadEmptyScene(const std::string& file) {
  if (file.empty()) return Picture{};
  absl::StatusOr<Picture> picture = ReadImageAtFullDepth(file);
  if (!picture.ok()) {
    return absl::Status(picture.status().code(),
                        "background " + std::string(picture.status().message()));
  }
  if (picture->y.depth() != CV_8U) {
    return absl::InvalidArgumentError(
        "background " + file + ": the picture has 16 bits; make one with `rankmask background`");
  }
  return picture;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> Engine::Create(const CameraOptions& options,
                                                       WorkerPool* pool, int least_shared_pixels) {
  std::unique_ptr<Engine> engine(new Engine(pool, least_shared_pixels));
  RETURN_IF_ERROR(engine->Update(options));
  return engine;
}

absl::StatusOr<ResultPtr> Engine::Process(Frame frame) {
  auto result = std::make_shared<Result>();
  result->frame = std::move(frame);
  RETURN_IF_ERROR(Prepare(*result));

  const Picture& picture = result->frame.picture;
  const bool scales = analysis_size_ != source_size_;
  const SteadyClock::time_point start = SteadyClock::now();
  if (scales) ScalePicture(picture, analysis_size_, scaled_);
  const SteadyClock::time_point solve_start = SteadyClock::now();
  result->summary = solver_->Step(scales ? scaled_ : picture, result->frame.seconds,
                                  scales ? scaled_mask_ : result->mask);
  result->solve_seconds = ToSeconds(SteadyClock::now() - solve_start);
  if (scales) {
    EnlargeMask(scaled_mask_, source_size_, result->mask);
    result->scale_seconds = ToSeconds(SteadyClock::now() - start) - result->solve_seconds;
  }

  Describe(*result);
  motion_.Track(*result);
  return result;
}

// Makes sure that there is a model, and that it fits the result's frame.
absl::Status Engine::Prepare(Result& result) {
  const Frame& frame = result.frame;
  const cv::Size size = frame.picture.size();
  RETURN_IF_ERROR(CheckFrameSize(size));
  const cv::Size analysis = FitWithin(size, options_.max_width, options_.max_height);
  if (!source_size_.empty() && size != source_size_) {
    Restart(fmt::format("the frame size changed to {}x{}", size.width, size.height));
    result.events.push_back(EventAt(frame, EventKind::kSceneChanged, learning_reason_));
  } else if (solver_ && analysis != analysis_size_) {
    Restart(fmt::format("the analysis size changed to {}x{}", analysis.width, analysis.height));
  }
  source_size_ = size;
  if (solver_) return absl::OkStatus();

  ASSIGN_OR_RETURN(solver_, NewSolver(analysis));
  analysis_size_ = analysis;
  if (!empty_scene_.y.empty()) {
    Picture scene;
    ScalePicture(frame.full_range ? empty_scene_ : ToLimitedRange(empty_scene_), analysis, scene);
    solver_->SetBackground(frame.picture.has_colour() ? scene : Picture{scene.y, {}, {}});
  }
  return absl::OkStatus();
}

void Engine::Describe(Result& result) {
  if (result.summary.scene_changed) {
    ++epoch_;
    learning_reason_ = "the scene changed";
    result.events.push_back(EventAt(result.frame, EventKind::kSceneChanged, learning_reason_));
  }
  has_results_ = true;
  result.epoch = epoch_;
  switch (result.summary.state) {
    case ModelState::kLearning:
      result.state = CameraState::kLearning;
      result.reason = learning_reason_;
      SetLearned(false);
      break;
    case ModelState::kTracking:
      result.state = CameraState::kTracking;
      SetLearned(true);
      break;
    case ModelState::kDegraded:
      result.state = CameraState::kDegraded;
      result.reason = "the picture is blank, or has changed all at once";
      break;
  }
}

absl::StatusOr<std::unique_ptr<Solver>> Engine::NewSolver(cv::Size size) const {
  return MakeSolver(options_.solver, size, size.area() >= least_shared_pixels_ ? pool_ : nullptr);
}

void Engine::Restart(std::string reason) {
  if (solver_) ++epoch_;
  solver_.reset();
  learned_ = false;
  if (has_results_) learning_reason_ = std::move(reason);
}

void Engine::SetLearned(bool learned) {
  if (std::exchange(learned_, learned) != learned) Freeze(frozen_);
}

std::vector<Event> Engine::EndMotion() { return motion_.EndAll(); }

absl::Status Engine::Update(const CameraOptions& options) {
  RETURN_IF_ERROR(Validate(options));
  if (options.background != options_.background) {
    ASSIGN_OR_RETURN(empty_scene_, ReadEmptyScene(options.background));
    if (!options.background.empty()) Restart("there is a new background picture");
  }
  if (!CanRetune(options_.solver, options.solver)) Restart("the solver's settings changed");
  if (solver_ && options.solver != options_.solver) solver_->Retune(options.solver);
  motion_.Configure(options);
  options_ = options;
  return absl::OkStatus();
}

void Engine::Reset() { Restart("the model was reset"); }

void Engine::Freeze(bool frozen) {
  frozen_ = frozen;
  if (solver_) solver_->Freeze(frozen_ && learned_);
}

Picture Engine::Background() const { return solver_ ? solver_->Background() : Picture{}; }

cv::Mat Engine::RankMap() const { return solver_ ? solver_->RankMap() : cv::Mat(); }

std::string Engine::SaveModel() const {
  std::string bytes = solver_ ? solver_->SaveModel() : "";
  if (bytes.empty()) return bytes;
  const auto [width, height] = analysis_size_;
  bytes.insert(bytes.begin(), {static_cast<char>(width), static_cast<char>(width >> 8),
                               static_cast<char>(height), static_cast<char>(height >> 8)});
  return bytes;
}

absl::Status Engine::LoadModel(std::string_view bytes) {
  if (bytes.size() <= kModelHeaderBytes) return absl::DataLossError("the model is cut short");
  const auto side = [&](size_t at) {
    return static_cast<uint8_t>(bytes[at]) | (static_cast<uint8_t>(bytes[at + 1]) << 8);
  };
  const cv::Size size(side(0), side(2));
  // Every model takes more than a bit a pixel, so a few bytes cannot ask for a huge solver.
  if (size.empty() || !CheckFrameSize(size).ok() ||
      bytes.size() * 8 < static_cast<size_t>(size.area())) {
    return absl::DataLossError("the model's frame size is damaged");
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Solver> solver, NewSolver(size));
  RETURN_IF_ERROR(solver->LoadModel(bytes.substr(kModelHeaderBytes)));
  Restart("a saved model was loaded");
  solver_ = std::move(solver);
  analysis_size_ = size;
  SetLearned(true);
  return absl::OkStatus();
}

}  // namespace rankmask
