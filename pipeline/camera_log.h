#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "pipeline/frame.h"

namespace rankmask {

// Writes one camera's log lines, and turns repeats into a count. Thread-safe.
class CameraLog {
 public:
  static constexpr std::chrono::minutes kWindow{10};
  // Different lines in one window. Past this, new ones are only counted.
  static constexpr size_t kMaxLines = 16;

  explicit CameraLog(std::string camera) : camera_(std::move(camera)) {}

  // The same text is written at most `allowed` times in a window.
  void Info(const std::string& text, int allowed);
  void Warn(const std::string& text, int allowed);

  // The line to write now, if any.
  std::optional<std::string> Admit(const std::string& text, int allowed,
                                   SteadyClock::time_point now);

 private:
  std::string camera_;
  std::mutex mutex_;
  SteadyClock::time_point window_end_;
  std::map<std::string, int> written_;
  int64_t left_out_ = 0;
};

}  // namespace rankmask
