#include <future>
#include <numeric>

#include "pipeline/cgroup.h"
#include "tests/pipeline/watched_camera.h"
#include "tests/support/clips.h"

namespace rankmask {
namespace {

using testing::HasSubstr;

constexpr const char* kFastDemo = "demo://?width=160&height=90&fps=60";

int64_t Accounted(const CameraStats& stats) {
  return std::accumulate(stats.frames_dropped.begin(), stats.frames_dropped.end(),
                         stats.frames_processed);
}

TEST(Camera, GoesFromConnectingToTrackingAndCountsItsWork) {
  WatchedCamera camera(OptionsFor(kFastDemo));
  ASSERT_TRUE(camera.Becomes(CameraState::kTracking));
  ASSERT_TRUE(camera.Delivers());
  std::vector<std::string_view> states;
  for (const CameraStatus& status : camera.statuses()) states.push_back(Name(status.state));
  EXPECT_THAT(states, testing::ElementsAre("connecting", "learning", "tracking"));
  EXPECT_EQ(camera.events().at(0), "camera_up");
  EXPECT_EQ(camera->Latest()->frame.picture.size(), cv::Size(160, 90));
  EXPECT_EQ(camera->Background().size(), cv::Size(160, 90));
  EXPECT_FALSE(camera->RankMap().empty());

  const CameraStats stats = camera->stats();
  EXPECT_EQ(stats.stages[kStageSolve].count, stats.frames_processed);
  EXPECT_GT(stats.stages[kStageDecode].sum_seconds, 0);
  EXPECT_GT(stats.fps, 0);
  EXPECT_LE(stats.frames_received - Accounted(stats), 2);

  const std::string model = camera->SaveModel();
  camera->Reset();
  ASSERT_TRUE(WaitFor([&] { return camera->status().epoch == 2; }));
  EXPECT_TRUE(camera->LoadModel(model).ok());
  ASSERT_TRUE(WaitFor([&] { return camera->status().epoch == 3; }));
}

TEST(Camera, RefusesBadNamesAndOptionsButNotASourceThatIsDown) {
  Workers workers(1);
  for (const std::string& name : {std::string(), std::string("../a"), std::string(65, 'a')}) {
    EXPECT_FALSE(Camera::Create(name, OptionsFor(kFastDemo), workers).ok()) << name;
  }
  EXPECT_FALSE(Camera::Create("yard", OptionsFor(""), workers).ok());
  EXPECT_FALSE(Camera::Create("yard", OptionsFor("ftp://localhost/"), workers).ok());

  const TempFolder folder;
  WatchedCamera camera(OptionsFor(folder / "late.mp4"));
  EXPECT_THAT(camera.DownReason(), HasSubstr("no such file"));
  WriteClip(folder / "late.mp4", DemoFrames({64, 36}, 30, 5), 30);
  EXPECT_TRUE(camera.Delivers());
}

TEST(Camera, AFilePlaysAtItsOwnPaceAndLoops) {
  const TempFolder folder;
  WriteClip(folder / "a.mp4", DemoFrames({64, 36}, 20, 6), 20);
  const SteadyClock::time_point start = SteadyClock::now();
  WatchedCamera camera(OptionsFor(folder / "a.mp4"));
  ASSERT_TRUE(camera.Delivers(20));
  for (const ResultPtr& result : camera.results()) {
    const Frame& frame = result->frame;
    EXPECT_GE(ToSeconds(frame.decoded_at - start), frame.seconds);
    if (camera->stats().frames_dropped[kDropBacklog] > 0) continue;
    EXPECT_NEAR(frame.seconds, static_cast<double>(frame.sequence - 1) / 20, 1e-3);
  }
  EXPECT_THAT(camera.events(), testing::Not(testing::Contains("camera_down")));
}

TEST(Camera, KeepsOnlyTheNewestFrameWhileTheWorkersAreBusy) {
  Workers workers(1);
  std::promise<void> release;
  workers.Post([busy = release.get_future().share()] { busy.wait(); });
  WatchedCamera camera(OptionsFor(kFastDemo), &workers);
  EXPECT_TRUE(WaitFor([&] { return camera->stats().frames_dropped[kDropOverload] >= 3; }));
  // By now the decoder is held back, to leave the CPU to the workers.
  EXPECT_TRUE(WaitFor([&] { return camera->stats().frames_dropped[kDropBacklog] > 0; }));
  release.set_value();
  ASSERT_TRUE(camera.Delivers(1));
  EXPECT_GT(camera.results().front()->frame.sequence, 3);
}

TEST(Camera, LosesNoFrameWhileTheWorkersAreBusyForAMoment) {
  Workers workers(1);
  std::promise<void> release;
  workers.Post([busy = release.get_future().share()] { busy.wait(); });
  WatchedCamera camera(OptionsFor(kFastDemo), &workers);
  EXPECT_TRUE(WaitFor([&] { return camera->stats().frames_received >= 2; }));
  release.set_value();
  ASSERT_TRUE(camera.Delivers(2));
  EXPECT_EQ(camera.results().at(0)->frame.sequence, 1);
  EXPECT_EQ(camera.results().at(1)->frame.sequence, 2);
}

TEST(Camera, UnderOverloadCamerasTakeTurns) {
  Workers workers(1);
  std::vector<std::unique_ptr<WatchedCamera>> cameras;
  for (const std::string fps : {"240", "60", "60"}) {
    cameras.push_back(std::make_unique<WatchedCamera>(
        OptionsFor("demo://?width=64&height=36&fps=" + fps), &workers));
  }
  // A listener that breaks the rule against blocking stands for a slow solver.
  CameraListener slow;
  slow.on_result = [](const ResultPtr&) { std::this_thread::sleep_for(FromSeconds(0.05)); };
  const Subscription subscription = (*cameras[0])->Subscribe(slow);
  for (auto& camera : cameras) ASSERT_TRUE(camera->Delivers(1));

  const auto processed = [&](int index) { return (*cameras[index])->stats().frames_processed; };
  const std::array before = {processed(0), processed(1), processed(2)};
  ASSERT_TRUE(cameras[0]->Delivers(20));
  for (const int other : {1, 2}) {
    EXPECT_GE(processed(other) - before[other], (processed(0) - before[0]) / 2);
    EXPECT_GT((*cameras[other])->stats().frames_dropped[kDropOverload], 0);
  }
}

TEST(Camera, ARateCapLeavesFramesOutAndCountsThem) {
  CameraOptions options = OptionsFor(kFastDemo);
  options.max_fps = 10;
  WatchedCamera camera(options);
  ASSERT_TRUE(camera.Delivers(5));
  EXPECT_GE(camera.results().at(4)->frame.seconds, 0.399);
  EXPECT_GE(camera->stats().frames_dropped[kDropRateLimit], 20);
}

TEST(Camera, ANewSourceGetsANewModelAndKeepsItsSubscribers) {
  WatchedCamera camera(OptionsFor(kFastDemo));
  ASSERT_TRUE(camera.Delivers());
  EXPECT_FALSE(camera->Update(OptionsFor("demo://?fps=0")).ok());
  EXPECT_EQ(camera->options().source, kFastDemo);
  ASSERT_TRUE(camera->Update(OptionsFor("demo://?width=160&height=90&fps=50")).ok());
  ASSERT_TRUE(camera.Delivers());
  EXPECT_EQ(camera.results().back()->epoch, 2);
}

TEST(Camera, ASubscriptionEndsAtOnceAndMayOutliveItsCamera) {
  std::atomic<int> calls = 0;
  CameraListener counter;
  counter.on_result = [&](const ResultPtr&) { ++calls; };
  Subscription survivor;
  WatchedCamera camera(OptionsFor(kFastDemo));
  survivor = camera->Subscribe({});
  Subscription subscription = camera->Subscribe(counter);
  ASSERT_TRUE(WaitFor([&] { return calls > 0; }));
  subscription.reset();
  const int calls_at_the_end = calls;
  ASSERT_TRUE(camera.Delivers());
  EXPECT_EQ(calls, calls_at_the_end);
}

TEST(Workers, ACallerStandsInOnlyForAnIdleWorker) {
  Workers workers(1);
  std::thread::id runner;
  EXPECT_TRUE(workers.RunHereIfIdle([&] {
    runner = std::this_thread::get_id();
    EXPECT_FALSE(workers.RunHereIfIdle([] {}));
  }));
  EXPECT_EQ(runner, std::this_thread::get_id());

  std::promise<void> release;
  workers.Post([busy = release.get_future().share()] { busy.wait(); });
  EXPECT_FALSE(workers.RunHereIfIdle([] {}));
  release.set_value();
  EXPECT_TRUE(WaitFor([&] { return workers.RunHereIfIdle([] {}); }));
}

TEST(Workers, TheTightestCgroupQuotaCounts) {
  const TempFolder root;
  const auto cores = [&](const char* membership) {
    return CgroupCores(CgroupFolders(root.Write("membership", membership), root.path()));
  };
  EXPECT_EQ(cores("0::/\n"), 0);
  root.Write("pods/cpu.max", "250000 100000\n");
  root.Write("pods/ours/cpu.max", "max 100000\n");
  EXPECT_EQ(cores("0::/pods/ours\n"), 3);
  root.Write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.Write("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cores("5:memory:/docker/a\n4:cpu,cpuacct:/docker/a\n"), 1);
  root.Write("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cores("4:cpu,cpuacct:/docker/a\n"), 0);
}

}  // namespace
}  // namespace rankmask
