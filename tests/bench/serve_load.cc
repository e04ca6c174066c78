// Loads a real `rankmask serve` and prints what it cost as one JSON line.
//
//   serve_load SOURCE CAMERAS SUBSCRIBERS SECONDS [--stalled] [--plain] [--options TEXT]
//
// Each camera plays SOURCE to SUBSCRIBERS readers, each on its own connection and with one credit
// at a time, as `rankmask watch` reads. --plain uses Subscribe instead, --stalled adds a reader
// that never reads, and TEXT is a ResultOptions, such as "mask_format: MASK_FORMAT_PNG frame:
// true".

#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <atomic>
#include <iostream>
#include <mutex>
#include <thread>

#include "pipeline/frame.h"
#include "tests/e2e/served.h"

namespace rankmask {
namespace {

using google::protobuf::util::TimeUtil;

constexpr auto kWarmUp = std::chrono::seconds(4);

struct Tally {
  std::atomic<bool> counting = false;
  std::atomic<bool> over = false;
  std::mutex mutex;
  std::vector<double> latency_ms;  // From the decoded frame to the parsed message.
  uint64_t dropped = 0;
  size_t bytes = 0;

  void Count(const v1::Result& result) {
    if (!counting) return;
    const auto decoded =
        std::chrono::nanoseconds(TimeUtil::TimestampToNanoseconds(result.wall_time()));
    const double latency = ToSeconds(WallClock::now().time_since_epoch() - decoded);
    const std::lock_guard lock(mutex);
    latency_ms.push_back(latency * 1000);
    dropped += result.dropped();
    bytes += result.ByteSizeLong();
  }
};

void Read(const Served& server, const std::string& subscription, bool plain, Tally& tally) {
  Client client = server.Connect();
  client.patience = std::chrono::hours(24);
  if (plain) {
    for (ResultReader stream = client.Subscribe(subscription); !tally.over;) {
      tally.Count(stream.NextResult());
    }
    return;
  }
  FreshReader stream = client.SubscribeFresh("credits: 1 subscription {" + subscription + "}");
  v1::SubscribeFreshRequest credit;
  credit.set_credits(1);
  for (; !tally.over; stream.reader->Write(credit)) {
    if (const auto response = stream.Next(); response.has_result()) tally.Count(response.result());
  }
}

struct Totals {
  double cpu_seconds = 0;
  uint64_t processed = 0;
  uint64_t dropped = 0;
};

Totals ReadTotals(const Served& server) {
  Client client = server.Connect();
  v1::ListCamerasResponse list;
  client.Call(&Stub::ListCameras, "", &list);
  Totals totals = {client.Metric("process_cpu_seconds_total").value_or(0)};
  for (const v1::Camera& camera : list.cameras()) {
    totals.processed += camera.frames_processed();
    totals.dropped += camera.frames_dropped();
  }
  return totals;
}

double Percentile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  return values.empty() ? 0
                        : values[static_cast<size_t>(share * static_cast<double>(values.size()))];
}

nlohmann::ordered_json Load(const Words& words) {
  const int cameras = std::stoi(words.at(2));
  const int subscribers = std::stoi(words.at(3));
  const auto flag = [&](const char* name) { return std::find(words.begin(), words.end(), name); };
  const std::string options = flag("--options") < words.end() - 1 ? *(flag("--options") + 1) : "";

  std::string yaml = "cameras:\n";
  for (int i = 0; i < cameras; ++i) yaml += fmt::format("  c{}: {{source: {{env: SOURCE}}}}\n", i);
  const TempFolder folder;
  const std::string& source = words.at(1);
  const SteadyClock::time_point launch = SteadyClock::now();
  const Served server(
      {"--config", folder.Write("c.yaml", yaml)},
      {"SOURCE=" +
       (std::filesystem::exists(source) ? std::filesystem::absolute(source).string() : source)});
  Client client = server.Connect();
  client.patience = std::chrono::hours(24);
  client.Subscribe("cameras: 'c0'").NextResult();
  const double first_result_seconds = ToSeconds(SteadyClock::now() - launch);

  Tally tally;
  std::optional<ResultReader> stalled;
  if (flag("--stalled") != words.end()) {
    stalled = client.Subscribe("options {mask_format: MASK_FORMAT_PACKED_BITS}");
  }
  std::vector<std::jthread> readers;
  readers.reserve(static_cast<size_t>(cameras) * subscribers);
  for (int i = 0; i < cameras * subscribers; ++i) {
    readers.emplace_back(Read, std::cref(server),
                         fmt::format("cameras: 'c{}' options {{{}}}", i % cameras, options),
                         flag("--plain") != words.end(), std::ref(tally));
  }
  std::this_thread::sleep_for(kWarmUp);
  const Totals before = ReadTotals(server);
  tally.counting = true;
  std::this_thread::sleep_for(std::chrono::seconds(std::stoi(words.at(4))));
  tally.counting = false;
  const SteadyClock::time_point scrape = SteadyClock::now();
  const double resident_bytes = client.Metric("process_resident_memory_bytes").value_or(0);
  const double scrape_seconds = ToSeconds(SteadyClock::now() - scrape);
  const Totals after = ReadTotals(server);
  tally.over = true;
  readers.clear();

  const uint64_t frames = after.processed - before.processed;
  const double cpu_seconds = after.cpu_seconds - before.cpu_seconds;
  return {{"frames", frames},
          {"frames_dropped", after.dropped - before.dropped},
          {"results", tally.latency_ms.size()},
          {"results_dropped", tally.dropped},
          {"result_bytes", tally.bytes / std::max<size_t>(tally.latency_ms.size(), 1)},
          {"cpu_seconds", cpu_seconds},
          {"cpu_ms_per_frame", 1000 * cpu_seconds / static_cast<double>(frames)},
          {"latency_ms_p50", Percentile(tally.latency_ms, 0.5)},
          {"latency_ms_p99", Percentile(tally.latency_ms, 0.99)},
          {"resident_mb", resident_bytes / 1e6},
          {"scrape_ms", 1000 * scrape_seconds},
          {"first_result_ms", 1000 * first_result_seconds}};
}

}  // namespace
}  // namespace rankmask

int main(int argc, char** argv) try {
  if (argc < 5) throw std::invalid_argument("give SOURCE CAMERAS SUBSCRIBERS SECONDS");
  std::cout << rankmask::Load({argv, argv + argc}) << '\n';
} catch (const std::exception& error) {
  std::cerr << "serve_load: " << error.what() << '\n';
  return 1;
}
