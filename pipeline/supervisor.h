#pragma once

#include <functional>
#include <memory>
#include <random>
#include <string>
#include <thread>

#include "pipeline/camera_stats.h"
#include "pipeline/source.h"

namespace rankmask {

// Waits that double up to a cap. Each is cut by up to half at random, so that the cameras behind
// one restarted switch do not all return at once.
class Backoff {
 public:
  // A connection that lasted this long was healthy, and the waits start again.
  static constexpr double kHealthySeconds = 20;

  explicit Backoff(double first_seconds = 0.5, double longest_seconds = 15)
      : first_(first_seconds), longest_(longest_seconds), next_(first_seconds) {}

  // The wait after a connection that gave frames for `healthy_seconds`.
  double NextSeconds(double healthy_seconds);

 private:
  double first_;
  double longest_;
  double next_;
  std::minstd_rand random_{std::random_device()()};
};

// Runs a source on a thread of its own, again and again, until destroyed.
class Supervisor {
 public:
  using OnLost = std::function<void(ReconnectReason, const std::string& cause)>;

  Supervisor(std::unique_ptr<Source> source, SourceSink sink, OnLost on_lost,
             Backoff backoff = Backoff());

  void RequestStop() { thread_.request_stop(); }

 private:
  std::jthread thread_;
};

}  // namespace rankmask
