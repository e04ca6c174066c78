#include "services/metrics/families.h"

#include <prometheus/text_serializer.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>

namespace rankmask {
namespace {

const WallClock::time_point kProcessStart = WallClock::now();

double CountEntries(const char* folder) {
  std::error_code ignored;
  return static_cast<double>(
      std::distance(std::filesystem::directory_iterator(folder, ignored), {}));
}

}  // namespace

void Families::Gauge(const char* name, const char* help, double value, const Labels& labels) {
  Add(name, help, prometheus::MetricType::Gauge, labels).gauge.value = value;
}

void Families::Counter(const char* name, const char* help, double value, const Labels& labels) {
  Add(name, help, prometheus::MetricType::Counter, labels).counter.value = value;
}

void Families::Histogram(const char* name, const char* help, const DurationHistogram& value,
                         const Labels& labels) {
  auto& histogram = Add(name, help, prometheus::MetricType::Histogram, labels).histogram;
  histogram.sample_sum = value.sum_seconds;
  for (size_t i = 0; i < value.buckets.size(); ++i) {
    const auto& bounds = DurationHistogram::kUpperSeconds;
    histogram.sample_count += value.buckets[i];
    histogram.bucket.push_back(
        {histogram.sample_count,
         i < bounds.size() ? bounds[i] : std::numeric_limits<double>::infinity()});
  }
}

std::string Families::Text() const { return prometheus::TextSerializer().Serialize(families_); }

prometheus::ClientMetric& Families::Add(const char* name, const char* help,
                                        prometheus::MetricType type, const Labels& labels) {
  const auto [position, added] = positions_.emplace(name, families_.size());
  if (added) families_.push_back({name, help, type, {}});
  prometheus::ClientMetric& metric = families_[position->second].metric.emplace_back();
  metric.label = labels;
  return metric;
}

void AddProcessMetrics(Families& out) {
  double virtual_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages;
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  out.Counter("process_cpu_seconds_total", "User and system CPU time.",
              static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  out.Gauge("process_resident_memory_bytes", "Resident memory.", resident_pages * getpagesize());
  out.Gauge("process_virtual_memory_bytes", "Virtual memory.", virtual_pages * getpagesize());
  out.Gauge("process_open_fds", "Open file descriptors.", CountEntries("/proc/self/fd"));
  out.Gauge("process_max_fds", "The limit on file descriptors.",
            static_cast<double>(files.rlim_cur));
  out.Gauge("process_threads", "Threads.", CountEntries("/proc/self/task"));
  out.Gauge("process_start_time_seconds", "When the process started.", UnixSeconds(kProcessStart));
}

}  // namespace rankmask
