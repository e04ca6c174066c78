#pragma once

#include <prometheus/metric_family.h>

#include <map>
#include <string>
#include <vector>

#include "pipeline/camera_stats.h"

namespace rankmask {

// Gathers samples under their names, for one scrape.
class Families {
 public:
  using Labels = std::vector<prometheus::ClientMetric::Label>;

  void Gauge(const char* name, const char* help, double value, const Labels& labels = {});
  void Counter(const char* name, const char* help, double value, const Labels& labels = {});
  void Histogram(const char* name, const char* help, const DurationHistogram& value,
                 const Labels& labels);

  std::string Text() const;

 private:
  prometheus::ClientMetric& Add(const char* name, const char* help, prometheus::MetricType type,
                                const Labels& labels);

  std::vector<prometheus::MetricFamily> families_;
  std::map<std::string_view, size_t> positions_;
};

// The process_* metrics that other Prometheus clients have built in.
void AddProcessMetrics(Families& out);

inline double UnixSeconds(WallClock::time_point time) { return ToSeconds(time.time_since_epoch()); }

}  // namespace rankmask
