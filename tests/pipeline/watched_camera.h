#pragma once

#include <gmock/gmock.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/spdlog.h>

#include <mutex>

#include "pipeline/camera.h"
#include "pipeline/workers.h"
#include "tests/support/wait.h"

namespace rankmask {

inline CameraOptions OptionsFor(const std::string& source) {
  CameraOptions options;
  options.source = source;
  return options;
}

// A running camera, with a record of all that it publishes.
class WatchedCamera {
 public:
  explicit WatchedCamera(const CameraOptions& options, Workers* workers = nullptr)
      : camera_(Camera::Create("yard", options, workers != nullptr ? *workers : workers_).value()) {
    const auto into = [this](auto& record) {
      return [this, &record](const auto& item) {
        const std::lock_guard lock(mutex_);
        record.push_back(item);
      };
    };
    subscription_ = camera_->Subscribe({into(results_), into(events_), into(statuses_)});
    camera_->Start();
  }

  Camera* operator->() { return camera_.get(); }

  std::vector<ResultPtr> results() const { return Copy(results_); }
  std::vector<CameraStatus> statuses() const { return Copy(statuses_); }
  // "camera_up", or "motion_started door".
  std::vector<std::string> events() const {
    std::vector<std::string> names;
    for (const Event& event : Copy(events_)) {
      names.push_back(std::string(Name(event.kind)) + (event.zone.empty() ? "" : " ") + event.zone);
    }
    return names;
  }

  // Waits for this many more results.
  testing::AssertionResult Delivers(size_t count = 3) {
    const size_t wanted = results().size() + count;
    return Explained(WaitFor([&] { return results().size() >= wanted; }));
  }

  testing::AssertionResult Becomes(CameraState state) {
    return Explained(WaitFor([&] { return camera_->status().state == state; }));
  }

  // Waits for the camera to go down for the first time, and gives the reason.
  std::string DownReason() const {
    std::string reason = "(it never went down)";
    (void)WaitFor([&] {
      for (const CameraStatus& status : statuses()) {
        if (status.state != CameraState::kDown) continue;
        reason = status.reason;
        return true;
      }
      return false;
    });
    return reason;
  }

 private:
  template <typename Record>
  Record Copy(const Record& record) const {
    const std::lock_guard lock(mutex_);
    return record;
  }

  testing::AssertionResult Explained(bool success) const {
    const CameraStatus status = camera_->status();
    return testing::AssertionResult(success) << Name(status.state) << ": " << status.reason;
  }

  mutable std::mutex mutex_;
  std::vector<ResultPtr> results_;
  std::vector<Event> events_;
  std::vector<CameraStatus> statuses_;
  Workers workers_{1};
  std::unique_ptr<Camera> camera_;
  Subscription subscription_;
};

// Takes the log's lines for the length of a scope.
class CapturedLog {
 public:
  CapturedLog() { spdlog::set_default_logger(std::make_shared<spdlog::logger>("test", sink_)); }
  ~CapturedLog() { spdlog::set_default_logger(previous_); }

  std::vector<std::string> lines() const { return sink_->last_formatted(); }

 private:
  std::shared_ptr<spdlog::logger> previous_ = spdlog::default_logger();
  std::shared_ptr<spdlog::sinks::ringbuffer_sink_mt> sink_ =
      std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(1000);
};

}  // namespace rankmask
