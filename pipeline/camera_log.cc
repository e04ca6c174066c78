#include "pipeline/camera_log.h"

#include <spdlog/spdlog.h>

namespace rankmask {

void CameraLog::Info(const std::string& text, int allowed) {
  if (const auto line = Admit(text, allowed, SteadyClock::now())) spdlog::info("{}", *line);
}

void CameraLog::Warn(const std::string& text, int allowed) {
  if (const auto line = Admit(text, allowed, SteadyClock::now())) spdlog::warn("{}", *line);
}

std::optional<std::string> CameraLog::Admit(const std::string& text, int allowed,
                                            SteadyClock::time_point now) {
  const std::lock_guard lock(mutex_);
  if (now >= window_end_) {
    written_.clear();
    window_end_ = now + kWindow;
  }
  const bool has_room = written_.size() < kMaxLines || written_.contains(text);
  if (!has_room || written_[text] >= allowed) {
    ++left_out_;
    return std::nullopt;
  }
  ++written_[text];
  std::string line = fmt::format("camera {}: {}", camera_, text);
  if (left_out_ > 0) line += fmt::format(" ({} repeated lines left out before this)", left_out_);
  left_out_ = 0;
  return line;
}

}  // namespace rankmask
