#include "pipeline/supervisor.h"

#include <algorithm>
#include <optional>

#include "pipeline/sleep.h"

namespace rankmask {

double Backoff::NextSeconds(double healthy_seconds) {
  if (healthy_seconds >= kHealthySeconds) next_ = first_;
  const double wait = std::exchange(next_, std::min(2 * next_, longest_));
  return wait * std::uniform_real_distribution(0.5, 1.0)(random_);
}

Supervisor::Supervisor(std::unique_ptr<Source> source, SourceSink sink, OnLost on_lost,
                       Backoff backoff)
    : thread_([source = std::move(source), sink = std::move(sink), on_lost = std::move(on_lost),
               backoff](const std::stop_token& stop) mutable {
        SteadyClock::time_point retry;
        do {
          std::optional<SteadyClock::time_point> first_frame;
          double healthy_seconds = 0;
          SourceSink timed = sink;
          timed.on_frame = [&](Frame frame) {
            if (!first_frame) first_frame = frame.decoded_at;
            healthy_seconds = ToSeconds(frame.decoded_at - *first_frame);
            sink.on_frame(std::move(frame));
          };
          const absl::Status status = source->Run(timed, stop);
          if (stop.stop_requested()) return;
          if (status.ok()) {
            on_lost(kReconnectClosed, "the camera closed the stream");
          } else {
            on_lost(absl::IsDeadlineExceeded(status) ? kReconnectTimeout : kReconnectError,
                    std::string(status.message()));
          }
          retry = SteadyClock::now() + FromSeconds(backoff.NextSeconds(healthy_seconds));
        } while (SleepUntil(retry, stop));
      }) {}

}  // namespace rankmask
