// reconnect_probe SOURCE COUNT [KEY=VALUE]...
// Lets a supervisor reconnect COUNT times, after a warm-up, and prints what the process gained:
// heap bytes, threads and descriptors, then how many of the connections gave frames. It is a
// program of its own so that the test's servers do not count.

#include <fmt/format.h>
#include <malloc.h>

#include <atomic>
#include <latch>
#include <vector>

#include "pipeline/camera_options.h"
#include "pipeline/supervisor.h"
#include "tests/soak/footprint.h"

int main(int argc, char** argv) {
  using namespace rankmask;  // NOLINT(google-build-using-namespace)
  constexpr int kWarmUp = 25;
  const std::vector<std::string> words(argv, argv + argc);
  const int count = std::stoi(words.at(2));
  CameraOptions options;
  for (size_t i = 3; i < words.size(); ++i) {
    const size_t equals = words[i].find('=');
    const std::string key = words[i].substr(0, equals);
    if (!ApplySetting(CameraSettings(), key, words[i].substr(equals + 1), options).ok()) return 2;
  }

  const auto heap_bytes = [] {
    return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  std::atomic<bool> had_frames = false;
  int losses = 0;
  int with_frames = 0;
  int64_t heap_before = 0;
  Footprint before;
  std::latch done(1);
  const auto on_lost = [&](ReconnectReason, const std::string&) {
    if (had_frames.exchange(false) && losses >= kWarmUp) ++with_frames;
    if (++losses == kWarmUp) {
      before = Footprint::Of(getpid());
      heap_before = heap_bytes();
    } else if (losses == kWarmUp + count) {
      const Footprint after = Footprint::Of(getpid());
      fmt::print("{} {} {} {}\n", heap_bytes() - heap_before, after.threads - before.threads,
                 after.descriptors - before.descriptors, with_frames);
      done.count_down();
    }
  };
  const Supervisor supervisor(MakeSource(words[1], options.input, Playback::kLive).value(),
                              {.on_frame = [&](const Frame&) { had_frames = true; }}, on_lost,
                              Backoff(0.01, 0.01));
  done.wait();
}
