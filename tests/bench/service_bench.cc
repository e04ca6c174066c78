// The whole program as users run it: its CPU beside bare decoding, its latency, and many cameras.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <grpcpp/channel.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <list>
#include <thread>

#include "tests/bench/clips.h"
#include "tests/e2e/served.h"
#include "tests/support/clips.h"
#include "tests/support/rtsp_server.h"

namespace rankmask {
namespace {

using std::chrono::seconds;

double Now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

double CpuSeconds(const Process& process) {
  clockid_t clock = 0;
  timespec time = {};
  clock_getcpuclockid(process.pid(), &clock);
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

double PeakMegabytes(const Process& process) {
  std::ifstream status(fmt::format("/proc/{}/status", process.pid()));
  double kilobytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> kilobytes;
  return kilobytes * 1024 / 1e6;
}

struct Cost {
  double cpu_seconds;
  double wall_seconds;
  std::string out;
};

// The middle of three runs, by CPU.
Cost CostOf(const Words& command) {
  const auto children = [] {
    rusage usage = {};
    getrusage(RUSAGE_CHILDREN, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
  };
  std::vector<Cost> costs;
  for (int run = 0; run < 3; ++run) {
    const double cpu = children();
    const double start = Now();
    Process process(command);
    if (process.Wait() != 0) throw std::runtime_error(process.err());
    costs.push_back({children() - cpu, Now() - start, process.out()});
  }
  std::sort(costs.begin(), costs.end(),
            [](const Cost& a, const Cost& b) { return a.cpu_seconds < b.cpu_seconds; });
  return costs[1];
}

// Reads one camera's results on a connection and a thread of its own.
class Subscriber {
 public:
  Subscriber(const Served& server, const std::string& camera, const std::string& options = "")
      : client_(server.Connect()) {
    v1::SubscribeRequest request;
    ParseText(fmt::format("cameras: '{}' {}", camera, options), request);
    reader_ = v1::CameraService::NewStub(client_.channel())->Subscribe(&context_, request);
  }
  ~Subscriber() { Stop(); }

  void Start() {
    thread_ = std::thread([this] {
      for (v1::SubscribeResponse response; reader_->Read(&response);) {
        if (!response.has_result()) continue;
        const auto& decoded = response.result().wall_time();
        latencies_.push_back(Now() - static_cast<double>(decoded.seconds()) -
                             1e-9 * decoded.nanos());
        dropped_ += response.result().dropped();
      }
    });
  }
  // The figures below hold once this has returned.
  void Stop() {
    context_.TryCancel();
    if (thread_.joinable()) thread_.join();
    std::sort(latencies_.begin(), latencies_.end());
  }
  double results() const { return static_cast<double>(latencies_.size()); }
  double dropped() const { return static_cast<double>(dropped_); }
  double p99_ms() const { return 1000 * latencies_.at(latencies_.size() * 99 / 100); }

 private:
  Client client_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReader<v1::SubscribeResponse>> reader_;
  std::thread thread_;
  std::vector<double> latencies_;
  uint64_t dropped_ = 0;
};

// What subscribers got from a server over some time.
struct Audience {
  double cpu_seconds = 0;
  double results = 0;
  double dropped = 0;
  double p99_ms = 0;  // Of the worst subscriber.

  Audience(const Served& server, const Words& cameras, seconds length) {
    std::list<Subscriber> subscribers;
    const double cpu_before = CpuSeconds(server);
    for (const std::string& camera : cameras) subscribers.emplace_back(server, camera).Start();
    std::this_thread::sleep_for(length);
    for (Subscriber& subscriber : subscribers) {
      subscriber.Stop();
      results += subscriber.results();
      dropped += subscriber.dropped();
      p99_ms = std::max(p99_ms, subscriber.p99_ms());
    }
    cpu_seconds = CpuSeconds(server) - cpu_before;
  }
  double cpu_ms() const { return 1000 * cpu_seconds / results; }
};

Words Names(int count) {
  Words names;
  for (int i = 0; i < count; ++i) names.push_back(fmt::format("c{}", i));
  return names;
}

std::unique_ptr<Served> Serve(const Words& names, const std::string& source) {
  Words flags;
  for (const std::string& name : names)
    flags.insert(flags.end(), {"--camera", name + "=" + source});
  auto server = std::make_unique<Served>(flags);
  for (const std::string& name : names) {
    if (!server->Connect().Reaches(name, v1::CAMERA_STATE_TRACKING)) {
      throw std::runtime_error(server->err());
    }
  }
  return server;
}

void BesideDecoding(benchmark::State& state, const char* name) {
  const std::string clip = BenchClip(name);
  const TempFolder masks;
  const Words decode = {"gst-launch-1.0", "-q", "filesrc",    "location=" + clip, "!",
                        "parsebin",       "!",  "avdec_h264", "max-threads=1",    "!",
                        "fakesink"};
  for ([[maybe_unused]] auto iteration : state) {
    const double decoding = CostOf(decode).cpu_seconds;
    const Cost run = CostOf(Rankmask({"run", clip}));
    const Cost writing = CostOf(Rankmask({"run", clip, "--masks", masks.path(), "--overwrite"}));
    const double frames = nlohmann::json::parse(run.out).at("frames");
    const Audience live(*Serve({"c"}, clip), {"c"}, seconds(20));
    state.counters = {{"decode_ms", 1000 * decoding / frames},
                      {"run/decode", run.cpu_seconds / decoding},
                      {"serve/decode", live.cpu_ms() * frames / (1000 * decoding)},
                      {"run_fps", frames / run.wall_seconds},
                      {"masks/run", writing.wall_seconds / run.wall_seconds},
                      {"latency_p99_ms", live.p99_ms}};
  }
}

void ManyCameras(benchmark::State& state, const char* clip) {
  const Words names = Names(static_cast<int>(state.range(0)));
  for ([[maybe_unused]] auto iteration : state) {
    const auto server = Serve(names, BenchClip(clip));
    const Audience live(*server, names, seconds(state.range(1)));
    const double start = Now();
    server->Connect().Get("/metrics");
    state.counters = {{"scrape_ms", 1000 * (Now() - start)},
                      {"dropped", live.dropped},
                      {"results", live.results},
                      {"cpu_seconds", live.cpu_seconds},
                      {"cpu_ms", live.cpu_ms()},
                      {"MB", PeakMegabytes(*server)},
                      {"MB/camera", PeakMegabytes(*server) / static_cast<double>(names.size())}};
  }
}

// One stream from an RTSP server and from a file, and beside bare decoding at a camera's pace.
void RtspBesideFile(benchmark::State& state) {
  constexpr int kFps = 15;
  constexpr seconds kLength(20);
  const std::string clip = BenchClip("street-360p-15fps");
  const RtspServer camera({.fps = kFps, .recording = clip});
  const Words names = Names(static_cast<int>(state.range(0)));
  for ([[maybe_unused]] auto iteration : state) {
    const Audience file(*Serve(names, clip), names, kLength);
    const Audience rtsp(*Serve(names, camera.url()), names, kLength);
    Words decode = {"gst-launch-1.0", "-q"};
    for ([[maybe_unused]] const std::string& name : names) {
      decode.insert(decode.end(),
                    {"rtspsrc", "location=" + camera.url(), "protocols=tcp", "latency=0", "!",
                     "parsebin", "!", "avdec_h264", "max-threads=1", "!", "fakesink"});
    }
    const Process decoder(decode);
    std::this_thread::sleep_for(seconds(3));
    const double before = CpuSeconds(decoder);
    std::this_thread::sleep_for(kLength);
    const double decode_ms = 1000 * (CpuSeconds(decoder) - before) /
                             static_cast<double>(kLength.count() * kFps * state.range(0));
    state.counters = {{"file_cpu_ms", file.cpu_ms()},
                      {"rtsp_cpu_ms", rtsp.cpu_ms()},
                      {"rtsp_dropped", rtsp.dropped},
                      {"rtsp/decode", rtsp.cpu_ms() / decode_ms}};
  }
}

// One more subscriber asks for frames too, so that its buffers soon fill, and never reads.
void HundredSubscribers(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const auto server = Serve({"c"}, BenchClip("street-360p"));
    const Audience alone(*server, Words(100, "c"), seconds(10));
    const Subscriber stalled(*server, "c", "options { frame: true }");
    const Audience beside(*server, Words(100, "c"), seconds(15));
    state.counters = {
        {"dropped", alone.dropped + beside.dropped},
        {"p99_ms", alone.p99_ms},
        {"p99_ms_beside_stalled", beside.p99_ms},
        {"stalled_dropped", server->Connect()
                                .Metric(R"(rankmask_subscriber_results_dropped_total{camera="c"})")
                                .value()}};
  }
}

void StartUp(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const double start = Now();
    const Served server({"--camera", "c=" + BenchClip("street-1080p")});
    const double listening = Now();
    server.Connect().Subscribe("cameras: 'c'").NextResult();
    state.counters = {{"listening_ms", 1000 * (listening - start)},
                      {"first_mask_ms", 1000 * (Now() - start)}};
  }
}

void Once(benchmark::internal::Benchmark* run) { run->Iterations(1)->Unit(benchmark::kSecond); }

BENCHMARK_CAPTURE(BesideDecoding, street_1080p, "street-1080p")->Apply(Once);
BENCHMARK_CAPTURE(BesideDecoding, street_360p, "street-360p")->Apply(Once);
BENCHMARK_CAPTURE(BesideDecoding, vtest, "vtest-h264")->Apply(Once);
BENCHMARK_CAPTURE(BesideDecoding, fall, "fall")->Apply(Once);
BENCHMARK_CAPTURE(ManyCameras, street, "street-360p-15fps")
    ->Args({6, 20})
    ->Args({64, 120})
    ->Apply(Once);
BENCHMARK_CAPTURE(ManyCameras, heavy, "street-360p-heavy")->Args({64, 120})->Apply(Once);
BENCHMARK(RtspBesideFile)->Arg(1)->Arg(48)->Apply(Once);
BENCHMARK(HundredSubscribers)->Apply(Once);
BENCHMARK(StartUp)->Apply(Once);

}  // namespace
}  // namespace rankmask
