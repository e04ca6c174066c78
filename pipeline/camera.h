#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/camera_options.h"
#include "pipeline/camera_stats.h"
#include "pipeline/result.h"

namespace rankmask {

class Workers;

struct CameraStatus {
  CameraState state = CameraState::kConnecting;
  std::string reason;           // Holds no secret. Empty while tracking.
  WallClock::time_point since;  // When the state last changed.
  int64_t epoch = 0;            // Zero before the first result, as is the size.
  cv::Size size;
  bool frozen = false;
  // Where motion is in progress: zone names, and an empty name for the whole picture.
  std::vector<std::string> motion;

  bool up() const { return state != CameraState::kConnecting && state != CameraState::kDown; }
};

// A camera makes one call at a time, in order, on threads that cameras share, so a listener must
// not block. It may call the camera's name, options, status, stats and Latest, and nothing else;
// nor may it end a subscription. Any member may be empty.
struct CameraListener {
  std::function<void(const ResultPtr&)> on_result;
  std::function<void(const Event&)> on_event;
  // Called once from within Subscribe, and then when the state or its reason changes.
  std::function<void(const CameraStatus&)> on_status;
};

// Dropping it waits for a call in progress, and none follows. It may outlive its camera.
using Subscription = std::shared_ptr<void>;

// One live source, the supervisor that reconnects it, and its engine. Thread-safe.
class Camera {
 public:
  // Fails for a bad name, bad options or an unreadable background picture, never for a source that
  // is down. Nothing runs before Start, so there is time to load a model and subscribe.
  static absl::StatusOr<std::unique_ptr<Camera>> Create(std::string name,
                                                        const CameraOptions& options,
                                                        Workers& workers);
  ~Camera();

  void Start();
  // Begins to disconnect and returns at once. Call it on every camera before destroying many.
  void RequestStop();

  const std::string& name() const;
  CameraOptions options() const;
  CameraStatus status() const;
  CameraStats stats() const;

  [[nodiscard]] Subscription Subscribe(CameraListener listener);
  // With its frame. Null unless the camera is up, so that a dead camera never looks quiet.
  ResultPtr Latest() const;

  // The rest wait for the frame in progress, and act as Engine's functions of the same names.
  // Update reconnects only if `source` or `input` changed, and a new `source` gets a new model.
  absl::Status Update(const CameraOptions& options);
  void Reset();
  void Freeze(bool frozen);
  Picture Background() const;
  cv::Mat RankMap() const;
  std::string SaveModel() const;
  absl::Status LoadModel(std::string_view bytes);

 private:
  class Impl;
  explicit Camera(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace rankmask
