#include "services/cli/terminal.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <utility>

namespace rankmask {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";
// A line that wrapped could not be redrawn in place, so the terminal cuts it instead.
constexpr std::string_view kWrapOff = "\x1b[?7l";
constexpr std::string_view kWrapOn = "\x1b[?7h";
constexpr auto kDrawInterval = std::chrono::milliseconds(100);
constexpr int kBarCells = 24;

std::string WithoutControls(std::string_view text) {
  std::string line(text);
  std::replace_if(line.begin(), line.end(), absl::ascii_iscntrl, ' ');
  return line;
}

void WriteToStderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void PrintNotice(std::string_view text) {
  WriteToStderr(fmt::format("rankmask: {}\n", WithoutControls(text)));
}

absl::Status Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    return absl::ErrnoToStatus(errno, "cannot write to stdout");
  }
  return absl::OkStatus();
}

std::string JsonLine(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

double Rounded(double value) { return std::round(value * 1e6) / 1e6; }

ProgressBar::ProgressBar(std::string_view label, int64_t total, std::string unit)
    : label_(WithoutControls(label)),
      total_(total),
      unit_(std::move(unit)),
      on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) WriteToStderr(kEraseLine);
}

void ProgressBar::Update(int64_t done) {
  if (!on_terminal_) return;
  const Clock::time_point now = Clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + kDrawInterval;

  std::string line = fmt::format("{} {}", done, unit_);
  if (total_ > 0 && done > 0) {
    // A container's frame count is an estimate, so `done` may pass it.
    const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total_));
    const double elapsed = std::chrono::duration<double>(now - start_).count();
    line = fmt::format("[{:<{}}] {:3.0f}%  {}, {:.0f} s left",
                       std::string(static_cast<size_t>(share * kBarCells), '#'), kBarCells,
                       100 * share, line, elapsed * (1 - share) / share);
  }
  WriteToStderr(fmt::format("{}{}{}  {}{}", kEraseLine, kWrapOff, line, label_, kWrapOn));
}

}  // namespace rankmask
