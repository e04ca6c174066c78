#include "services/fleet/result_queue.h"

#include <utility>

namespace rankmask {
namespace {

int Pixels(const Delivery& delivery) { return delivery.result->result().mask.size().area(); }

}  // namespace

int ResultQueue::Push(const std::string& camera, const SharedResultPtr& result, int64_t lost,
                      size_t depth) {
  Lane& lane = lanes_[camera];
  lane.removed = false;
  lane.lost += lost;
  if (!Passes(lane, result->result())) return 0;

  if (lane.idle()) turns_.push_back(camera);
  lane.outage.reset();
  if (!lane.waiting.empty()) backlog_pixels_ += Pixels(lane.waiting.back());
  lane.waiting.push_back({camera, result, std::exchange(lane.lost, 0), ""});
  int given_up = 0;
  while (lane.waiting.size() > (backlog_pixels_ > kMaxBacklogPixels ? 1 : depth)) {
    const int64_t dropped = PopOldest(lane).dropped + 1;
    lane.waiting.front().dropped += dropped;
    ++given_up;
  }
  return given_up;
}

void ResultQueue::PushOutage(const std::string& camera, std::string reason, bool removed) {
  Lane& lane = lanes_[camera];
  if (lane.idle()) turns_.push_back(camera);
  lane.outage = std::move(reason);
  lane.removed = removed;
}

Delivery ResultQueue::Pop() {
  const std::string camera = std::move(turns_.front());
  turns_.pop_front();
  Lane& lane = lanes_.at(camera);
  Delivery next = lane.waiting.empty()
                      ? Delivery{camera, nullptr, 0, std::exchange(lane.outage, {}).value_or("")}
                      : PopOldest(lane);
  if (!lane.idle()) {
    turns_.push_back(camera);
  } else if (lane.removed) {
    lanes_.erase(camera);
  }
  return next;
}

bool ResultQueue::Passes(Lane& lane, const Result& result) const {
  if (filter_.only_motion && result.summary.foreground_ratio == 0) return false;
  return lane.rate.Admit(ToSeconds(result.frame.decoded_at.time_since_epoch()), filter_.max_fps);
}

Delivery ResultQueue::PopOldest(Lane& lane) {
  Delivery oldest = std::move(lane.waiting.front());
  lane.waiting.pop_front();
  if (!lane.waiting.empty()) backlog_pixels_ -= Pixels(oldest);
  return oldest;
}

}  // namespace rankmask
