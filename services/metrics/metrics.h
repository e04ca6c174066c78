#pragma once

#include <cstdint>
#include <string>

#include "services/fleet/hub.h"

namespace rankmask {

// What the server counts apart from its cameras.
struct ServerReadings {
  bool config_ok = true;  // The last reload worked, or there has been none.
  WallClock::time_point config_time;
  uint64_t reload_failures = 0;
  uint64_t state_write_failures = 0;
  uint64_t state_files_set_aside = 0;
  uint64_t refused_requests = 0;
};

inline constexpr const char* kMetricsContentType = "text/plain; version=0.0.4; charset=utf-8";

// Prometheus's text format. It reads the running cameras afresh, so frames pay nothing for metrics
// and a removed camera leaves no series.
std::string RenderMetrics(const Hub& hub, const ServerReadings& readings);

}  // namespace rankmask
