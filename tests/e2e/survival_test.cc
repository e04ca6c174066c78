#include <fmt/format.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "services/config/config_file.h"
#include "tests/e2e/served.h"

namespace rankmask {
namespace {

using testing::HasSubstr;

// Sanitizers map their own memory as they go, and would be the first to hit a cap.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr rlim_t kMemoryRoom = rlim_t{1} << 46;
#else
constexpr rlim_t kMemoryRoom = 384 << 20;
#endif

void Limit(const Process& process, decltype(RLIMIT_DATA) resource, rlim_t soft) {
  rlimit limit = {};
  ASSERT_EQ(prlimit(process.pid(), resource, nullptr, &limit), 0);
  limit.rlim_cur = std::min(soft, limit.rlim_max);
  ASSERT_EQ(prlimit(process.pid(), resource, &limit, nullptr), 0);
}

// What it has mapped so far is mostly the untouched stacks of its threads.
void CapMemory(const Process& process) {
  std::ifstream status(fmt::format("/proc/{}/status", process.pid()));
  for (std::string word; status >> word && word != "VmData:";) {
  }
  rlim_t kilobytes = 0;
  ASSERT_TRUE(status >> kilobytes);
  Limit(process, RLIMIT_DATA, kilobytes * 1024 + kMemoryRoom);
}

std::string Repeated(const std::string& piece, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += piece;
  return text;
}

TEST(Survival, AfterKillNineTheLastAcknowledgedChangeAndTheModelAreThere) {
  const TempFolder state;
  const Words flags = {"--camera", std::string("yard=") + kSmallDemo, "--state-dir", state.path()};
  std::atomic<int> acknowledged = 0;
  for (int round = 0; round < 6; ++round) {
    Served server(flags);
    Client client = server.Connect();
    const int kept = std::stoi(client.Camera("yard").settings().at("motion_end_seconds"));
    if (round == 0) {
      ASSERT_TRUE(WaitFor([&] { return std::filesystem::exists(state / "yard.model"); }));
    } else {
      EXPECT_THAT(kept - acknowledged, testing::AnyOf(0, 1));
      EXPECT_EQ(client.Subscribe("").NextResult().state(), v1::CAMERA_STATE_TRACKING);
    }
    EXPECT_EQ(client.Metric("rankmask_state_files_set_aside_total"), 0);

    // Each turn rewrites the camera list twice, and freezing saves the model.
    const int start = acknowledged = 100 * round + 100;
    const std::jthread writer([&] {
      while (
          client.Update("yard", {{"motion_end_seconds", std::to_string(acknowledged + 1)}}).ok()) {
        client.Call(&Stub::FreezeModel, fmt::format("name: 'yard' frozen: {}", ++acknowledged % 2));
      }
    });
    EXPECT_TRUE(WaitFor([&] { return acknowledged > start + 3 + round; }));
    server.Signal(SIGKILL);
    server.Wait();
  }
}

// A limit on file size makes writes fail part of the way through, as a full disk does.
TEST(Survival, AFullDiskIsReportedAndStopsNoCamera) {
  const TempFolder state;
  Served server({"--camera", std::string("yard=") + kSmallDemo, "--state-dir", state.path(),
                 "--set", "server.save_seconds=1"});
  Client client = server.Connect();
  ASSERT_TRUE(WaitFor([&] { return std::filesystem::exists(state / "yard.model"); }));
  Limit(server, RLIMIT_FSIZE, 3000);
  ASSERT_TRUE(server.Logs("models are not being saved"));
  const std::string last_good = state.Read("yard.model");
  EXPECT_THAT(client.Update("yard", {{"username", std::string(4000, 'a')}}),
              Fails(grpc::RESOURCE_EXHAUSTED, "the change was not made"));
  EXPECT_EQ(client.Camera("yard").overridden_size(), 0);
  EXPECT_TRUE(WaitFor([&] { return client.Metric("rankmask_state_write_failures_total") >= 3; }));
  EXPECT_EQ(client.Subscribe("").NextResult().state(), v1::CAMERA_STATE_TRACKING);
  EXPECT_EQ(state.Read("yard.model"), last_good);

  Limit(server, RLIMIT_FSIZE, RLIM_INFINITY);
  EXPECT_TRUE(server.Logs("models are being saved again"));
}

TEST(Survival, RefusesWhatIsPastEachLimitUnderAMemoryCap) {
  const TempFolder folder;
  Served server({"--config", folder.Write("c.yaml", "server: {max_cameras: 2, max_subscribers: 2}"),
                 "--camera", std::string("yard=") + kSmallDemo});
  Client client = server.Connect();
  ResultReader results = client.Subscribe("cameras: 'yard' max_fps: 2");
  const uint64_t epoch = results.NextResult().epoch();
  CapMemory(server);

  EventReader events = client.WatchEvents("");
  events.Next();
  EXPECT_THAT(client.Subscribe("").End(), Fails(grpc::RESOURCE_EXHAUSTED, "max_subscribers is 2"));
  EXPECT_THAT(client.Add("huge", {{"source", "demo://?width=30000&height=30000"}}),
              Fails(grpc::INVALID_ARGUMENT, "width is 30000"));
  EXPECT_THAT(client.Add("second", {{"source", kSmallDemo}}), Succeeds());
  EXPECT_THAT(client.Add("third", {{"source", kSmallDemo}}),
              Fails(grpc::RESOURCE_EXHAUSTED, "max_cameras is 2"));
  EXPECT_THAT(client.Update("yard", {{"solver.ignore", Repeated("0,0 ", 200'000)}}),
              Fails(grpc::INVALID_ARGUMENT, "256"));

  std::string answer;
  const std::string megabyte(1 << 20, 'a');
  for (const int megabytes : {2, 1000}) {
    EXPECT_EQ(CallRaw(server.Connect(), "/rankmask.v1.CameraService/GetCamera", megabyte, answer,
                      megabytes)
                  .error_code(),
              grpc::RESOURCE_EXHAUSTED);
  }
  EXPECT_THAT(SendRawHttp(server.http, "POST /a HTTP/1.1\r\nContent-Length: 9000000000\r\n\r\n"),
              HasSubstr("the limit is 1048576 bytes"));
  for (const std::string& filler : {megabyte, Repeated("a: b\r\n", 10'000)}) {
    EXPECT_THAT(SendRawHttp(server.http, "GET /healthz HTTP/1.1\r\n", filler),
                testing::Not(HasSubstr("200 OK")));
  }

  const std::vector<std::pair<std::string, std::string>> configs = {
      {std::string(kMaxConfigBytes + 1, '#'), "too large; the limit is"},
      {Repeated("- a\n", kMaxConfigBytes / 4), "too many values"},
      {"a: [" + Repeated("a,", kMaxConfigBytes / 2 - 9) + "]", "too many values"},
      {Repeated("[", 1'000'000), "too many lists"},
      {Repeated("[", 90'000), "c.yaml:1: this is not YAML"},
      {"defaults: {username: &a " + megabyte + ", zones: [" + Repeated("*a,", 9999) + "]}",
       "aliases expand"},
  };
  for (const auto& [yaml, expected] : configs) {
    const size_t logged = server.err().size();
    folder.Write("c.yaml", yaml);
    server.Signal(SIGHUP);
    ASSERT_TRUE(WaitFor([&] {
      return server.err().find("not reloaded", logged) != std::string::npos || !server.Running();
    }));
    EXPECT_THAT(server.err().substr(logged), HasSubstr(expected));
  }
  // To shed the largest request gRPC may have cut other streams, so this one is new.
  results.context->TryCancel();
  events.context->TryCancel();
  ASSERT_TRUE(WaitFor([&] { return client.Metric("rankmask_streams") == 0; }));
  EXPECT_EQ(client.Subscribe("cameras: 'yard'").NextResult().epoch(), epoch);
  server.Signal(SIGTERM);
  EXPECT_EQ(server.Wait(), 0) << server.err();
}

}  // namespace
}  // namespace rankmask
