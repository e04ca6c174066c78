#include "services/web/monitoring_routes.h"

#include <httplib.h>

#include "services/metrics/metrics.h"

namespace rankmask {

std::vector<Route> MonitoringRoutes(std::function<std::string()> render_metrics) {
  // HTTP opens last and closes first, so an answer means ready. A dead camera does not count.
  const auto health = [](const httplib::Request&, httplib::Response& response) {
    response.set_content("ok\n", "text/plain");
    return absl::OkStatus();
  };
  const auto metrics = [render = std::move(render_metrics)](const httplib::Request&,
                                                            httplib::Response& response) {
    response.set_content(render(), kMetricsContentType);
    return absl::OkStatus();
  };
  return {{Route::kGet, "/healthz|/readyz", Right::kNone, health, /*any_origin=*/true},
          {Route::kGet, "/metrics", Right::kRead, metrics}};
}

}  // namespace rankmask
