#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/camera_options.h"
#include "pipeline/motion_tracker.h"
#include "pipeline/result.h"

namespace rankmask {

// Turns frames into results: scales, solves, measures zones and raises events. It reads no clock
// but the frames' own, so equal frames give equal masks and events. One thread uses it at a time.
class Engine {
 public:
  // Below this, waking other threads costs more time than they save.
  static constexpr int kPixelsWorthSharing = 900'000;

  // Validates the options and reads the background picture. `source`, `input` and `max_fps` are
  // the business of whoever brings the frames. `pool` may be null, or else outlives the engine.
  static absl::StatusOr<std::unique_ptr<Engine>> Create(
      const CameraOptions& options, WorkerPool* pool = nullptr,
      int least_shared_pixels = kPixelsWorthSharing);

  // A frame of a new size restarts the model. Fails only for a size past the limits.
  absl::StatusOr<ResultPtr> Process(Frame frame);
  // For when frames stop: a "motion ended" event for each motion in progress.
  std::vector<Event> EndMotion();

  // Keeps the model unless its size, its layout or the background picture changes. On failure
  // nothing changes.
  absl::Status Update(const CameraOptions& options);
  void Reset();
  // A model that is still learning finishes that first.
  void Freeze(bool frozen);

  // At the analysis size and in the frames' range. Empty before there is a model.
  Picture Background() const;
  cv::Mat RankMap() const;

  // Empty if there is nothing to keep yet.
  std::string SaveModel() const;
  // Works before the first frame too, and fails as Solver::LoadModel does. If the frames turn out
  // to have another size, the model restarts.
  absl::Status LoadModel(std::string_view bytes);

 private:
  Engine(WorkerPool* pool, int least_shared_pixels)
      : pool_(pool), least_shared_pixels_(least_shared_pixels) {}
  absl::StatusOr<std::unique_ptr<Solver>> NewSolver(cv::Size size) const;
  absl::Status Prepare(Result& result);
  void Describe(Result& result);
  void Restart(std::string reason);
  void SetLearned(bool learned);

  WorkerPool* pool_;
  int least_shared_pixels_;
  CameraOptions options_;
  Picture empty_scene_;
  std::unique_ptr<Solver> solver_;  // Null until the next frame starts a model.
  cv::Size source_size_;
  cv::Size analysis_size_;
  std::string learning_reason_ = "the model is new";
  bool frozen_ = false;
  bool learned_ = false;
  Picture scaled_;
  BitMask scaled_mask_;
  MotionTracker motion_;
  bool has_results_ = false;
  int64_t epoch_ = 1;
};

}  // namespace rankmask
