// Sixteen cameras on the real server, while everything around it misbehaves. $SOAK_MINUTES sets
// the length.

#include <fmt/format.h>

#include <csignal>
#include <deque>
#include <opencv2/core.hpp>

#include "pipeline/frame.h"
#include "services/rpc/client.h"
#include "tests/e2e/served.h"
#include "tests/soak/footprint.h"
#include "tests/support/clips.h"
#include "tests/support/mjpeg_server.h"
#include "tests/support/rtsp_server.h"

namespace rankmask {
namespace {

constexpr int kRtspCameras = 10;  // The first of them is never disturbed.
constexpr int kMjpegCameras = 4;
constexpr int kFileCameras = 2;
constexpr int kFps = 5;
const cv::Size kSize(160, 96);

double SecondsSince(SteadyClock::time_point start) { return ToSeconds(SteadyClock::now() - start); }

// Follows the undisturbed camera, which must notice nothing of the trouble around it.
struct Witness {
  explicit Witness(const std::string& server)
      : thread([this, server](const std::stop_token& stop) {
          v1::SubscribeRequest request;
          request.add_cameras("rtsp0");
          SteadyClock::time_point last = SteadyClock::now();
          status = FollowResults({server, "", false, ""}, request, [&](const auto& response) {
            longest_gap = std::max(longest_gap, SecondsSince(last));
            last = SteadyClock::now();
            ++(response.has_result() ? results : outages);
            epochs.insert(response.result().epoch());
            return !stop.stop_requested();
          });
        }) {}

  absl::Status status;
  int results = 0;
  int outages = 0;
  double longest_gap = 0;
  std::set<uint64_t> epochs;
  std::jthread thread;
};

class Fleet : public testing::Test {
 protected:
  Fleet() {
    for (int i = 0; i < kRtspCameras; ++i) {
      rtsp_.emplace_back(RtspServerOptions{.size = kSize, .fps = kFps, .udp = i == 1});
    }
    for (int i = 0; i < kMjpegCameras; ++i) {
      mjpeg_.emplace_back(MjpegServerOptions{.size = kSize, .fps = kFps});
    }
    WriteClip(folder_ / "clip.mp4", DemoFrames(kSize, kFps, 6 * kFps), kFps);
    server_.emplace(Words{"--config", WriteConfig(0)});
    client_.emplace(server_->Connect());
  }

  // Other versions retune one camera, reconnect one, resize one model, and drop or add a camera.
  std::string WriteConfig(int version) const {
    std::string text = "server: {save_seconds: 20}\ncameras:\n";
    const auto add = [&](const std::string& name, const std::string& source,
                         const std::string& more) {
      text += fmt::format("  {}: {{source: \"{}\"{}}}\n", name, source, more);
    };
    for (int i = 0; i < kRtspCameras; ++i) {
      add(fmt::format("rtsp{}", i), rtsp_[i].url(),
          i == 1   ? ", transport: udp"
          : i == 2 ? fmt::format(", solver: {{sensitivity: 0.{}}}", 3 + version % 5)
                   : "");
    }
    for (int i = 0; i < kMjpegCameras; ++i) {
      add(fmt::format("mjpeg{}", i), mjpeg_[i].url(),
          i == 0 ? fmt::format(", timeout_seconds: {}", 8 - version % 2) : "");
    }
    for (int i = 0; i < kFileCameras - static_cast<int>(version % 3 == 1); ++i) {
      add(fmt::format("file{}", i), folder_ / "clip.mp4",
          fmt::format(", max_width: {}", version % 4 == 3 ? 128 : 0));
    }
    return folder_.Write("config.yaml", version % 7 == 6 ? text + "typo: 1\n" : text);
  }

  void Reload(int version) {
    WriteConfig(version);
    server_->Signal(SIGHUP);
  }

  int Pick(int choices) { return random_.uniform(0, choices); }

  void DisturbACamera() {
    ++disturbances_;
    if (Pick(4) == 0) {
      MjpegServer& server = mjpeg_[Pick(kMjpegCameras)];
      return Pick(2) == 0 ? server.Close() : server.Freeze(Pick(2) == 0);
    }
    const int index = 1 + Pick(kRtspCameras - 1);
    RtspServer& server = rtsp_[index];
    const std::string name = fmt::format("rtsp{}", index);
    const int action = Pick(8);
    if (action >= 4) {
      server.Start();
      server.Freeze(false);
      silenced_.erase(name);
      return;
    }
    if (action == 0) return server.Close();
    if (IsUp(name)) silenced_.emplace(name, SteadyClock::now());
    if (action == 1) server.Stop();
    if (action == 2) server.Freeze(true);
    if (action == 3) server.Hang();
  }

  void DisturbSubscribers() {
    // This one asks for much and never reads.
    stalled_.push_back(
        client_->Subscribe("options {frame: true mask_format: MASK_FORMAT_PACKED_BITS}"));
    if (stalled_.size() > 6) stalled_.pop_front();
    // These hang with their connections open, and later vanish without a word.
    if (!watchers_.empty()) watchers_.back().Signal(SIGSTOP);
    watchers_.emplace_back(
        Rankmask({"watch", fmt::format("rtsp{}", Pick(kRtspCameras)), "--server", server_->grpc}));
    if (watchers_.size() > 3) watchers_.pop_front();
    subscribers_ += 2;
  }

  bool IsUp(const std::string& name) {
    const v1::CameraState state = client_->Camera(name).state();
    return state == v1::CAMERA_STATE_LEARNING || state == v1::CAMERA_STATE_TRACKING;
  }

  void CheckThatSilencedCamerasGoDown() {
    std::erase_if(silenced_, [&](const auto& entry) {
      const double waited = SecondsSince(entry.second);
      if (IsUp(entry.first) && waited < 10) return false;
      EXPECT_FALSE(IsUp(entry.first)) << entry.first << " still looks alive";
      slowest_down_ = std::max(slowest_down_, waited);
      return true;
    });
  }

  void Storm(double seconds) {
    const SteadyClock::time_point start = SteadyClock::now();
    for (int tick = 0; SecondsSince(start) < seconds && !HasFailure(); ++tick) {
      ASSERT_TRUE(server_->Running()) << server_->err();
      CheckThatSilencedCamerasGoDown();
      if (tick % 4 == 0) DisturbACamera();
      if (tick % 24 == 1) DisturbSubscribers();
      if (tick % 20 == 2) {
        EXPECT_EQ(client_->Get("/metrics").code, 200);
      }
      if (tick % 40 == 3) Reload(++reloads_);
      std::this_thread::sleep_for(std::chrono::milliseconds(250));
    }
  }

  // Mends everything, so that footprints are compared in the same state.
  Footprint Calm() {
    stalled_.clear();
    watchers_.clear();
    silenced_.clear();
    Reload(0);
    for (MjpegServer& server : mjpeg_) server.Freeze(false);
    for (RtspServer& server : rtsp_) {
      server.Freeze(false);
      server.Start();
    }
    for (const auto& [kind, count] :
         {std::pair("rtsp", kRtspCameras), {"mjpeg", kMjpegCameras}, {"file", kFileCameras}}) {
      for (int i = 0; i < count; ++i) {
        const std::string name = kind + std::to_string(i);
        EXPECT_TRUE(client_->Reaches(name, v1::CAMERA_STATE_TRACKING)) << name;
      }
    }
    const Footprint footprint = Footprint::Of(server_->pid());
    fmt::print("{:.1f} MB resident, {} threads, {} descriptors\n",
               static_cast<double>(footprint.resident_bytes) / 1e6, footprint.threads,
               footprint.descriptors);
    std::fflush(stdout);
    return footprint;
  }

  TempFolder folder_;
  std::deque<RtspServer> rtsp_;
  std::deque<MjpegServer> mjpeg_;
  std::optional<Served> server_;
  std::optional<Client> client_;
  std::deque<ResultReader> stalled_;
  std::deque<Process> watchers_;
  std::map<std::string, SteadyClock::time_point> silenced_;
  cv::RNG random_{1};
  int disturbances_ = 0;
  int subscribers_ = 0;
  int reloads_ = 0;
  double slowest_down_ = 0;
};

TEST_F(Fleet, NothingCrashesHangsOrGrows) {
  constexpr int kStorms = 5;
  const char* minutes = std::getenv("SOAK_MINUTES");  // NOLINT(concurrency-mt-unsafe)
  const double seconds = 60 * std::stod(minutes != nullptr ? minutes : "15");
  Calm();
  Witness witness(server_->grpc);
  std::vector<Footprint> footprints;
  for (int storm = 0; storm < kStorms && !HasFailure(); ++storm) {
    Storm(seconds / kStorms);
    footprints.push_back(Calm());
  }
  witness.thread = {};

  // The first storm fills the allocator's arenas and the libraries' caches.
  const Footprint& warm = footprints.front();
  EXPECT_LE(footprints.back().resident_bytes, warm.resident_bytes * 11 / 10);
  EXPECT_LE(footprints.back().threads, warm.threads + 10);
  EXPECT_LE(footprints.back().descriptors, warm.descriptors + 10);
  EXPECT_TRUE(witness.status.ok()) << witness.status;
  EXPECT_EQ(witness.outages, 0);
  EXPECT_EQ(witness.epochs.size(), 1);
  EXPECT_GE(witness.results, 0.95 * seconds * kFps);
  const std::string log = server_->err();
  EXPECT_THAT(log, testing::Not(testing::HasSubstr("CRITICAL")));
  fmt::print(
      "{} changes to cameras, {} bad subscribers, {} reloads; {} log lines; down within {:.1f} s\n"
      "the undisturbed camera gave {} results, at most {:.2f} s apart\n",
      disturbances_, subscribers_, reloads_, std::count(log.begin(), log.end(), '\n'),
      slowest_down_, witness.results, witness.longest_gap);
  server_->Signal(SIGTERM);
  EXPECT_EQ(server_->Wait(), 0);
}

}  // namespace
}  // namespace rankmask
