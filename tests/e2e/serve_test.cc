#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <csignal>
#include <opencv2/core.hpp>

#include "pipeline/codecs/coco_rle.h"
#include "pipeline/demo_scene.h"
#include "pipeline/image_file.h"
#include "tests/e2e/served.h"
#include "tests/support/clips.h"
#include "tests/support/rtsp_server.h"

namespace rankmask {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string Yard() { return std::string("yard=") + kSmallDemo; }

// Debian's Prometheus, scraping one server with the read token.
class Prometheus {
 public:
  explicit Prometheus(const std::string& url)
      : process_({"prometheus", "--web.listen-address=127.0.0.1:0",
                  "--storage.tsdb.path=" + folder_ / "data",
                  "--config.file=" +
                      folder_.Write("prometheus.yml",
                                    fmt::format(R"(
scrape_configs:
  - job_name: rankmask
    scrape_interval: 1s
    authorization:
      credentials: {}
    static_configs:
      - targets: ["{}"]
)",
                                                kReadToken, url.substr(url.rfind('/') + 1)))}) {}

  bool HasData(const std::string& query) {
    const std::string log = process_.err();
    const std::string mark = R"(msg="Listening on" address=)";
    const size_t at = log.find(mark);
    if (at == std::string::npos) return false;
    const std::string address = log.substr(at + mark.size(), log.find('\n', at) - at - mark.size());
    const HttpReply reply =
        Client(address, "http://" + address).Get("/api/v1/query?query=" + query);
    return reply.code == 200 && !nlohmann::json::parse(reply.body)["data"]["result"].empty();
  }

 private:
  TempFolder folder_;
  Process process_;
};

TEST(Serve, FromRtspToSubscriberAndPrometheus) {
  RtspServerOptions stream;
  stream.username = "viewer";
  stream.password = "p@ss#%:/word";
  const RtspServer camera(stream);
  const std::string source = "rtsp://viewer:p%40ss%23%25%3A%2Fword@" + camera.url().substr(7);
  Served server({"--camera", "street=" + source, "--camera",
                 "dead=rtsp://u:hunter2@127.0.0.1:1/a?key=hunter2"},
                {std::string("RANKMASK_READ_TOKEN=") + kReadToken});
  Prometheus prometheus(server.http);
  Client client = server.Connect(kReadToken);

  const DemoScene scene(stream.size);
  ResultReader results = client.Subscribe("cameras: 'street'");
  double overlap = 0;
  int frames = 0;
  while (frames < 45) {
    const v1::Result result = results.NextResult();
    const auto frame = static_cast<int>(result.sequence() - 1) % (stream.fps * stream.seconds);
    if (frame < 4 * stream.fps) continue;
    overlap += Overlap(DecodeCocoRle(result.mask().coco_rle(), stream.size).value().ToImage(),
                       scene.TrueMask(static_cast<double>(frame) / stream.fps));
    ++frames;
  }
  EXPECT_GT(overlap / frames, 0.7);

  for (const char* query :
       {"rankmask_camera_up{camera='street'}==1", "rankmask_camera_up{camera='dead'}==0",
        "rate(rankmask_frames_processed_total[1m])>0",
        "rankmask_stage_duration_seconds_sum{stage='solve'}>0", "rankmask_subscribers==1",
        "process_resident_memory_bytes>1e6"}) {
    EXPECT_TRUE(WaitFor([&] { return prometheus.HasData(query); })) << query;
  }
  const TempFolder folder;
  const std::string metrics = client.Get("/metrics").body;
  Process promtool({"sh", "-c", "promtool check metrics < \"$0\"", folder.Write("m", metrics)});
  EXPECT_EQ(promtool.Wait(), 0) << promtool.out() << promtool.err();

  v1::ListCamerasResponse cameras;
  ASSERT_THAT(client.Call(&Stub::ListCameras, "", &cameras), Succeeds());
  EXPECT_EQ(cameras.cameras(0).state(), v1::CAMERA_STATE_DOWN);
  server.Signal(SIGTERM);
  EXPECT_EQ(server.Wait(), 0);
  for (const char* secret : {"hunter2", "p@ss", "p%40ss", kReadToken}) {
    EXPECT_THAT(server.err() + metrics + cameras.DebugString(), Not(HasSubstr(secret)));
  }
}

TEST(Serve, SighupReloads) {
  const TempFolder folder;
  Served server({"--config", folder.Write("c.yaml", "cameras:")});
  folder.Write("c.yaml", "cameras:\n  yard: {sorce: 'demo://'}");
  server.Signal(SIGHUP);
  EXPECT_TRUE(server.Logs("not reloaded: " + folder / "c.yaml:2"));
  folder.Write("c.yaml", "cameras:\n  yard: {source: 'demo://'}");
  server.Signal(SIGHUP);
  EXPECT_TRUE(server.Logs("the config is reloaded"));
  EXPECT_EQ(server.Connect().Camera("yard").name(), "yard");
}

TEST(Serve, ASecondServerSaysWhatIsInUse) {
  const TempFolder home;
  const Words same_user = {"XDG_STATE_HOME=" + home.path()};
  const Served first({}, same_user);
  EXPECT_THAT(
      Refusal(Rankmask({"serve", "--grpc", first.grpc, "--http", "127.0.0.1:0"}), same_user),
      HasSubstr("already in use; choose another with --grpc"));
  EXPECT_THAT(Refusal(Rankmask({"serve", "--grpc", "127.0.0.1:0", "--http", first.http.substr(7)})),
              HasSubstr("already in use; choose another with --http"));
  EXPECT_THAT(Refusal(ServeOnFreePorts({}), same_user), HasSubstr("in use by another rankmask"));
  EXPECT_NO_THROW(Served({"--state-dir", "none"}, same_user));
}

TEST(Serve, MistakesGetOneLine) {
  const TempFolder folder;
  const std::string text = folder.Write("notes.mp4", "These are notes, and no video at all.\n");
  EXPECT_THAT(Refusal(ServeOnFreePorts({"--camera", "a=" + folder / "no.mp4"})),
              HasSubstr("no.mp4"));
  for (const char* name : {"a=", "a = "}) {
    EXPECT_THAT(Refusal(ServeOnFreePorts({"--camera", name + text})), HasSubstr("video"));
  }
  EXPECT_THAT(Refusal(ServeOnFreePorts({"--config", folder / "no.yaml"})),
              HasSubstr("No such file"));
  EXPECT_THAT(Refusal(ServeOnFreePorts({"--set", "max_fsp=1"})), HasSubstr("nearest is max_fps"));
  EXPECT_THAT(Refusal(Rankmask({"serve", "--grpc", "0.0.0.0:0"})), HasSubstr("there is no token"));
  EXPECT_THAT(Refusal(Rankmask({"check", text})), HasSubstr("notes.mp4:1: "));
  EXPECT_THAT(Refusal(Rankmask({"watch", "a", "--server", "127.0.0.1:1"})),
              HasSubstr("127.0.0.1:1"));
}

TEST(Check, ShowsWhatDiffersFromTheDefaults) {
  const TempFolder folder;
  Process check(
      Rankmask({"check", folder.Write("c.yaml", "cameras: {a: {source: no.mp4, password: x}}")}));
  EXPECT_EQ(check.Wait(), 0);
  EXPECT_EQ(check.out(),
            "a:\n  source: " + folder / "no.mp4" + "\n  password: ***\nvalid: 1 camera\n");
  EXPECT_THAT(check.err(), HasSubstr("warning: camera a: "));
}

TEST(Watch, PrintsLinesAndWritesMasksOverTls) {
  const TempFolder folder;
  WriteCertificate(folder);
  Served server({"--camera", Yard(), "--set", "server.tls_key=" + folder / "key.pem", "--set",
                 "server.tls_certificate=" + folder / "certificate.pem"},
                {std::string("RANKMASK_READ_TOKEN=") + kReadToken});
  const Words watch = {"watch",     "yard",     "--server",
                       server.grpc, "--tls-ca", folder / "certificate.pem"};
  const Words token = {std::string("RANKMASK_TOKEN=") + kReadToken};
  const Words sixty = Rankmask(watch, {"--count", "60", "--masks", folder / "masks", "--rle"});
  EXPECT_THAT(Refusal(sixty), HasSubstr("needs a token"));

  Process counted(sixty, token);
  ASSERT_EQ(counted.Wait(), 0) << counted.err();
  const Words lines = absl::StrSplit(counted.out(), '\n', absl::SkipEmpty());
  ASSERT_EQ(lines.size(), 60);
  const nlohmann::json last = nlohmann::json::parse(lines.back());
  const cv::Mat mask = ReadImage(folder / "masks/bin000060.png").value().y;
  EXPECT_EQ(last["camera"], "yard");
  EXPECT_EQ(last["width"], mask.cols);
  EXPECT_EQ(last["mask"]["counts"], EncodeCocoRle(BitMask::FromImage(mask)));
  EXPECT_THAT(Refusal(sixty, token), HasSubstr("--overwrite"));

  Process endless(Rankmask(watch), token);
  ASSERT_TRUE(WaitFor([&] { return !endless.out().empty(); }));
  server.Signal(SIGTERM);
  EXPECT_EQ(endless.Wait(), 1);
  EXPECT_EQ(server.Wait(), 0);
}

}  // namespace
}  // namespace rankmask
