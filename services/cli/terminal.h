#pragma once

#include <absl/status/status.h>
#include <nlohmann/json_fwd.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace rankmask {

// Writes "rankmask: text" to stderr as one line, whatever characters the text holds.
void PrintNotice(std::string_view text);

// Writes to stdout and flushes. Fails if it is closed or its disk is full.
absl::Status Print(std::string_view text);

// The value on one line, with its newline. Bytes that are not UTF-8 become U+FFFD.
std::string JsonLine(const nlohmann::ordered_json& value);

// To six decimals, which keeps JSON readable.
double Rounded(double value);

// Shows progress on stderr if that is a terminal, and erases itself when destroyed.
class ProgressBar {
 public:
  // A `total` of 0 means that it is unknown. `unit` is a plural, such as "frames".
  ProgressBar(std::string_view label, int64_t total, std::string unit = "frames");
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // Cheap enough to call for every frame.
  void Update(int64_t done);

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  int64_t total_;
  std::string unit_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_ = start_;
};

}  // namespace rankmask
