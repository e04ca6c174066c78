#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "pipeline/rate_cap.h"
#include "services/fleet/shared_result.h"

namespace rankmask {

struct ResultFilter {
  double max_fps = 0;
  bool only_motion = false;
};

// A result for one subscriber or, without one, word that a camera gives none.
struct Delivery {
  std::string camera;
  SharedResultPtr result;
  int64_t dropped = 0;
  std::string outage_reason;
};

// What one subscriber has yet to be sent. Its cameras take turns. Not thread-safe.
class ResultQueue {
 public:
  // Results keep their frames alive, so beyond each camera's newest only this much may wait.
  static constexpr int64_t kMaxBacklogPixels = 32 << 20;

  explicit ResultQueue(ResultFilter filter = {}) : filter_(filter) {}

  // Keeps at most `depth` results of the camera, and returns how many old ones it gave up.
  int Push(const std::string& camera, const SharedResultPtr& result, int64_t lost, size_t depth);
  // It follows the camera's waiting results, and a newer result cancels it.
  void PushOutage(const std::string& camera, std::string reason, bool removed = false);

  bool empty() const { return turns_.empty(); }
  // Needs a queue that is not empty.
  Delivery Pop();

 private:
  struct Lane {
    std::deque<Delivery> waiting;
    std::optional<std::string> outage;
    bool removed = false;
    int64_t lost = 0;  // Since the last result that passed the filter.
    RateCap rate;

    bool idle() const { return waiting.empty() && !outage; }
  };

  bool Passes(Lane& lane, const Result& result) const;
  Delivery PopOldest(Lane& lane);

  ResultFilter filter_;
  std::map<std::string, Lane> lanes_;
  std::deque<std::string> turns_;  // The lanes that are not idle.
  int64_t backlog_pixels_ = 0;
};

}  // namespace rankmask
