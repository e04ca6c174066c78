#pragma once

#include <functional>
#include <string>
#include <vector>

#include "services/web/web_server.h"

namespace rankmask {

// /healthz, /readyz and /metrics.
std::vector<Route> MonitoringRoutes(std::function<std::string()> render_metrics);

}  // namespace rankmask
