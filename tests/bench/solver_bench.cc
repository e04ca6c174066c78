// The solver beside OpenCV's MOG2 and CNT, on the same decoded frames, each from the first frame.

#include <benchmark/benchmark.h>
#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <chrono>

#include <opencv2/bgsegm.hpp>

#include "pipeline/codecs/colour.h"
#include "pipeline/recording.h"
#include "solvers/solver.h"
#include "solvers/worker_pool.h"
#include "tests/bench/clips.h"

namespace {
std::atomic<int64_t> allocations = 0;
}

// Eigen and operator new both end here.
extern "C" void* __libc_malloc(size_t);
extern "C" void* __libc_memalign(size_t, size_t);
extern "C" void* malloc(size_t bytes) {
  ++allocations;
  return __libc_malloc(bytes);
}
extern "C" void* aligned_alloc(size_t alignment, size_t bytes) {
  ++allocations;
  return __libc_memalign(alignment, bytes);
}

namespace rankmask {
namespace {

constexpr double kSettleSeconds = 3;

std::vector<Frame> Decode(const std::string& file) {
  const auto reader = RecordingReader::Open(file).value();
  std::vector<Frame> frames;
  while (const std::optional<Frame> frame = reader->Next()) {
    Frame& copy = frames.emplace_back();
    copy.picture = frame->picture.Clone();
    copy.seconds = frame->seconds;
  }
  return frames;
}

template <typename Work>
double Milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double HeapMegabytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

struct SolverRun {
  double mean_ms = 0;
  double tail = 0;  // The 99th percentile over the median, once settled.
  double megabytes = 0;
  double mean_rank = 0;
  int64_t late_allocations = 0;
};

// Each method gets a frame that has just been written, as it would from a decoder.
SolverRun RunSolver(const std::vector<Frame>& frames, int threads) {
  WorkerPool pool(threads);
  Picture fresh = frames.front().picture.Clone();
  std::vector<double> settled_ms;
  settled_ms.reserve(frames.size());
  const double heap_before = HeapMegabytes();
  const auto solver = MakeSolver({}, fresh.size(), &pool).value();
  const auto count = static_cast<double>(frames.size());
  BitMask mask;
  SolverRun run;
  for (const Frame& frame : frames) {
    frame.picture.y.copyTo(fresh.y);
    frame.picture.u.copyTo(fresh.u);
    frame.picture.v.copyTo(fresh.v);
    const int64_t allocations_before = allocations;
    const double ms = Milliseconds(
        [&] { run.mean_rank += solver->Step(fresh, frame.seconds, mask).mean_rank / count; });
    run.mean_ms += ms / count;
    if (frame.seconds - frames.front().seconds < kSettleSeconds) continue;
    run.late_allocations += allocations - allocations_before;
    settled_ms.push_back(ms);
  }
  run.megabytes = HeapMegabytes() - heap_before;  // The solver frees nothing, so this is its peak.
  std::sort(settled_ms.begin(), settled_ms.end());
  run.tail = settled_ms[settled_ms.size() * 99 / 100] / settled_ms[settled_ms.size() / 2];
  return run;
}

// The conversion to BGR is not charged to the peer.
double PeerMilliseconds(const std::vector<Frame>& frames, cv::BackgroundSubtractor& peer) {
  double total = 0;
  cv::Mat mask;
  for (const Frame& frame : frames) {
    const cv::Mat bgr = ToBgr(frame.picture, frame.full_range);
    total += Milliseconds([&] { peer.apply(bgr, mask); });
  }
  return total / static_cast<double>(frames.size());
}

void Solve(benchmark::State& state, const char* clip) {
  cv::setNumThreads(0);
  const std::vector<Frame> frames = Decode(BenchClip(clip));
  for ([[maybe_unused]] auto iteration : state) {
    // The solver's run is short, so it goes before, between and after the peers', three times
    // each. The middle of the nine counts.
    std::vector<SolverRun> runs;
    std::vector<double> speed_ups;
    const auto run_solver = [&] {
      for (int turn = 0; turn < 3; ++turn) {
        runs.push_back(RunSolver(frames, 1));
        speed_ups.push_back(runs.back().mean_ms / RunSolver(frames, 2).mean_ms);
      }
    };
    run_solver();
    const double mog2_ms = PeerMilliseconds(frames, *cv::createBackgroundSubtractorMOG2());
    run_solver();
    const double cnt_ms = PeerMilliseconds(frames, *cv::bgsegm::createBackgroundSubtractorCNT());
    run_solver();
    std::sort(runs.begin(), runs.end(),
              [](const SolverRun& a, const SolverRun& b) { return a.mean_ms < b.mean_ms; });
    std::sort(speed_ups.begin(), speed_ups.end());

    const SolverRun& run = runs[runs.size() / 2];
    const double megapixels = frames.front().picture.size().area() / 1e6;
    state.SetIterationTime(run.mean_ms / 1000);
    state.counters = {{"mog2_ms", mog2_ms},
                      {"cnt_ms", cnt_ms},
                      {"x_mog2", mog2_ms / run.mean_ms},
                      {"x_cnt", cnt_ms / run.mean_ms},
                      {"p99/median", run.tail},
                      {"x_2_threads", speed_ups[speed_ups.size() / 2]},
                      {"x_2_threads_worst", speed_ups.front()},
                      {"MB", run.megabytes},
                      {"MB/Mpx", run.megabytes / megapixels},
                      {"ms/Mpx", run.mean_ms / megapixels},
                      {"rank", run.mean_rank},
                      {"allocations", static_cast<double>(run.late_allocations)}};
  }
}

[[maybe_unused]] const bool kRegistered = [] {
  for (const char* clip : {"street-360p", "street-1080p", "street-4k", "vtest", "fall"}) {
    benchmark::RegisterBenchmark((std::string("Solve/") + clip).c_str(), Solve, clip)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}();

}  // namespace
}  // namespace rankmask
