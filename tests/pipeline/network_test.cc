#include <opencv2/core.hpp>

#include "pipeline/codecs/jpeg.h"
#include "pipeline/demo_scene.h"
#include "pipeline/recording.h"
#include "tests/pipeline/watched_camera.h"
#include "tests/support/clips.h"
#include "tests/support/mjpeg_server.h"
#include "tests/support/rtsp_server.h"

namespace rankmask {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kPassword = "p@ss#50%:a/b";
constexpr const char* kEncodedPassword = "p%40ss%2350%25%3Aa%2Fb";

RtspServerOptions Small() { return {.size = {160, 90}, .seconds = 2}; }

RtspServerOptions Guarded(bool digest) {
  RtspServerOptions options = Small();
  options.username = "admin";
  options.password = kPassword;
  options.digest = digest;
  return options;
}

std::string WithUser(std::string url, const std::string& password) {
  return url.insert(url.find("://") + 3, "admin:" + password + "@");
}

void ExpectBothWaysToLogIn(const std::string& url) {
  EXPECT_TRUE(WatchedCamera(OptionsFor(WithUser(url, kEncodedPassword))).Delivers());
  CameraOptions options = OptionsFor(url);
  EXPECT_THAT(WatchedCamera(options).DownReason(), HasSubstr("asks for a username"));
  options.input.username = "admin";
  options.input.password = kPassword;
  EXPECT_TRUE(WatchedCamera(options).Delivers());
}

void ExpectNoSecretIn(const std::string& url, const std::string& reason) {
  const CapturedLog log;
  const std::string shown =
      WatchedCamera(OptionsFor(WithUser(url, "hunter2") + "?token=hunter3")).DownReason();
  EXPECT_THAT(shown, AllOf(HasSubstr(reason), Not(HasSubstr("hunter"))));
  EXPECT_THAT(log.lines(), AllOf(Contains(HasSubstr(reason)), Each(Not(HasSubstr("hunter")))));
}

template <typename Server, typename Options>
void ExpectTheCertificateToBeChecked(Options tls) {
  tls.tls = true;
  const Server server(tls);
  CameraOptions options = OptionsFor(server.url());
  EXPECT_THAT(WatchedCamera(options).DownReason(), HasSubstr("certificate"));
  options.input.tls_ca_file = server.certificate();
  EXPECT_TRUE(WatchedCamera(options).Delivers());
  const Server stranger(tls);
  options.input.tls_ca_file = stranger.certificate();
  EXPECT_THAT(WatchedCamera(options).DownReason(), HasSubstr("certificate"));
  options.input.tls_ca_file = "";
  options.input.tls_verify = false;
  EXPECT_TRUE(WatchedCamera(options).Delivers());
}

TEST(Rtsp, DeliversTheSceneFromItsFirstFrame) {
  const RtspServer server(Small());
  const auto reader = RecordingReader::Open(server.url()).value();
  const DemoScene scene(Small().size);
  const double start = reader->Next().value().seconds;
  for (int i = 1; i < 10; ++i) {
    const Frame frame = reader->Next().value();
    EXPECT_NEAR(frame.seconds - start, i / 15.0, 0.2);
    EXPECT_GT(cv::PSNR(frame.picture.y, scene.Render(i / 15.0).y), 30);
  }
}

TEST(Rtsp, UsesUdpOnlyWhenAsked) {
  RtspServerOptions udp = Small();
  udp.udp = true;
  const RtspServer server(udp);
  CameraOptions options = OptionsFor(server.url());
  EXPECT_THAT(WatchedCamera(options).DownReason(), HasSubstr("transport"));
  options.input.transport = "udp";
  EXPECT_TRUE(WatchedCamera(options).Delivers());
}

TEST(Rtsp, BasicAuthentication) { ExpectBothWaysToLogIn(RtspServer(Guarded(false)).url()); }
TEST(Rtsp, DigestAuthentication) { ExpectBothWaysToLogIn(RtspServer(Guarded(true)).url()); }

TEST(Rtsp, Tls) { ExpectTheCertificateToBeChecked<RtspServer>(Small()); }

TEST(Rtsp, FailuresSayWhyAndHoldNoSecret) {
  RtspServer guarded(Guarded(true));
  ExpectNoSecretIn(guarded.url(), "refused the username or the password");
  ExpectNoSecretIn(RtspServer(Small()).url() + "-typo", "404");
  guarded.Stop();
  ExpectNoSecretIn(guarded.url(), "could not connect");
}

// The server's audio would go on, and hide the dead video from anything but a watch on frames.
TEST(Rtsp, FrozenVideoIsDownAndComesBackWithItsModel) {
  RtspServerOptions with_audio = Small();
  with_audio.audio = true;
  RtspServer server(with_audio);
  CameraOptions options = OptionsFor(server.url());
  options.input.timeout_seconds = 2;
  WatchedCamera camera(options);
  ASSERT_TRUE(camera.Becomes(CameraState::kTracking));
  const int64_t epoch = camera->status().epoch;

  server.Freeze(true);
  ASSERT_TRUE(camera.Becomes(CameraState::kDown));
  EXPECT_EQ(camera->status().reason, "no frame came within 2 s");
  EXPECT_EQ(camera->Latest(), nullptr);
  EXPECT_THAT(camera->status().motion, testing::IsEmpty());
  EXPECT_GE(camera->stats().reconnects[kReconnectTimeout], 1);

  server.Freeze(false);
  ASSERT_TRUE(camera.Delivers());
  EXPECT_EQ(camera->status().epoch, epoch);
  EXPECT_EQ(server.audio_setups(), 0);
  EXPECT_LT(SourceOptions().timeout_seconds, 10);
}

TEST(Rtsp, ACameraThatAnswersNothingIsDown) {
  for (const bool tls : {false, true}) {
    RtspServerOptions secured = Small();
    secured.tls = tls;
    RtspServer server(secured);
    CameraOptions options = OptionsFor(server.url());
    options.input.tls_verify = false;
    options.input.timeout_seconds = 3;
    WatchedCamera camera(options);
    ASSERT_TRUE(camera.Delivers());
    server.Hang();
    // The first is lost while playing, and the second in the handshake.
    EXPECT_TRUE(WaitFor([&] { return camera->stats().reconnects[kReconnectTimeout] >= 2; }));
    EXPECT_EQ(camera->status().state, CameraState::kDown);

    options.source.replace(0, 4, "http");
    EXPECT_THAT(WatchedCamera(options).DownReason(), HasSubstr("no frame came"));
  }
}

TEST(Rtsp, CarriesOtherCodecs) {
  for (const char* encoder :
       {"x265enc tune=zerolatency speed-preset=ultrafast log-level=none ! rtph265pay",
        "jpegenc ! rtpjpegpay", "vp9enc deadline=1 lag-in-frames=0 ! rtpvp9pay"}) {
    const RtspServer server({.size = {128, 96}, .seconds = 1, .encoder = encoder});
    WatchedCamera camera(OptionsFor(server.url()));
    ASSERT_TRUE(camera.Delivers(5)) << encoder;
    EXPECT_EQ(camera.results().back()->mask.size(), cv::Size(128, 96));
    EXPECT_EQ(camera->stats().source_warnings, 0) << encoder;
  }
}

TEST(Rtsp, StartsDownAndSurvivesAClosedStream) {
  RtspServer server(Small());
  server.Stop();
  const CapturedLog log;
  WatchedCamera camera(OptionsFor(server.url()));
  ASSERT_TRUE(WaitFor([&] { return camera->stats().reconnects[kReconnectError] >= 3; }));
  EXPECT_THAT(log.lines(), ElementsAre(HasSubstr("camera yard: down: could not connect")));

  server.Start();
  ASSERT_TRUE(camera.Delivers());
  server.Close();
  ASSERT_TRUE(WaitFor([&] { return camera->stats().reconnects[kReconnectClosed] == 1; }));
  ASSERT_TRUE(camera.Delivers());
  std::vector<std::string> events = camera.events();
  std::erase_if(events, [](const std::string& name) { return !name.starts_with("camera"); });
  EXPECT_THAT(events, ElementsAre("camera_down", "camera_up", "camera_down", "camera_up"));
}

TEST(Rtsp, ReconnectsOnlyForSettingsOfTheConnection) {
  const RtspServer server(Small());
  CameraOptions options = OptionsFor(server.url());
  WatchedCamera camera(options);
  ASSERT_TRUE(camera.Delivers());
  options.max_fps = 10;
  options.solver.sensitivity = 0.7;
  options.zones = {{"door", {{0, 0}, {1, 0}, {1, 1}}}};
  ASSERT_TRUE(camera->Update(options).ok());
  ASSERT_TRUE(camera.Delivers());
  EXPECT_EQ(server.connections(), 1);
  EXPECT_EQ(camera.results().back()->zones.size(), 1);

  options.source = WithUser(options.source, "new");
  ASSERT_TRUE(camera->Update(options).ok());
  ASSERT_TRUE(camera.Delivers());
  EXPECT_EQ(server.connections(), 2);
  EXPECT_EQ(camera->status().epoch, 1);
}

// A sink that takes three frame times for each frame stands for a decoder that cannot keep up.
TEST(Rtsp, SkipsToAKeyframeWhenDecodingFallsBehind) {
  const RtspServer server(Small());
  std::stop_source stop;
  std::atomic<int64_t> skipped = 0;
  std::vector<double> times;
  SourceSink sink;
  sink.on_skipped = [&](int64_t frames) { skipped += frames; };
  sink.on_frame = [&](const Frame& frame) {
    times.push_back(frame.seconds);
    if (skipped > 0 || times.size() > 200) stop.request_stop();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  };
  const auto source = MakeSource(server.url(), {}, Playback::kLive).value();
  EXPECT_TRUE(absl::IsCancelled(source->Run(sink, stop.get_token())));
  EXPECT_GT(skipped, 0);
  EXPECT_GT(times.back() - times.front(), 0.5);
  EXPECT_NEAR(std::remainder(times.back() - times.front(), 1.0), 0, 0.2);
}

TEST(Mjpeg, DeliversFramesStampedAsTheyCome) {
  const MjpegServer server({.seconds = 1});
  WatchedCamera camera(OptionsFor(server.url()));
  ASSERT_TRUE(camera.Delivers(8));
  const std::vector<ResultPtr> results = camera.results();
  const Frame& first = results.front()->frame;
  const Frame& last = results.back()->frame;
  EXPECT_EQ(last.picture.size(), cv::Size(320, 180));
  EXPECT_TRUE(last.full_range);
  EXPECT_NEAR(last.seconds, ToSeconds(last.decoded_at - first.decoded_at), 0.15);
}

TEST(Mjpeg, BasicAuthentication) {
  const MjpegServer server({.seconds = 1, .username = "admin", .password = kPassword});
  ExpectBothWaysToLogIn(server.url());
  ExpectNoSecretIn(server.url(), "refused the username or the password");
  ExpectNoSecretIn(server.url("/typo"), "404");
}

TEST(Mjpeg, Tls) { ExpectTheCertificateToBeChecked<MjpegServer>(MjpegServerOptions{.seconds = 1}); }

TEST(Mjpeg, ARefusedConnectionSaysSo) {
  const std::string url = MjpegServer({.seconds = 1}).url();
  ExpectNoSecretIn(url, "could not connect");
}

TEST(Mjpeg, FrozenAndClosedStreamsAreDownAndComeBack) {
  MjpegServer server({.seconds = 1});
  CameraOptions options = OptionsFor(server.url());
  options.input.timeout_seconds = 1;
  WatchedCamera camera(options);
  ASSERT_TRUE(camera.Delivers());
  server.Freeze(true);
  EXPECT_THAT(camera.DownReason(), HasSubstr("no frame came"));
  server.Freeze(false);
  ASSERT_TRUE(camera.Delivers());
  const int connections = server.connections();
  server.Close();
  ASSERT_TRUE(WaitFor([&] { return server.connections() > connections; }));
  EXPECT_TRUE(camera.Delivers());
}

TEST(Mjpeg, HugeFramesAreRefused) {
  MjpegServer server({.seconds = 1});
  std::string jpeg = EncodeJpeg(DemoScene().Render(0), false).value();
  const size_t frame_header = jpeg.find("\xFF\xC0");
  jpeg.replace(frame_header + 5, 4, "\xEA\x60\xEA\x60");
  server.Serve("/huge", jpeg, "image/jpeg");
  EXPECT_THAT(WatchedCamera(OptionsFor(server.url("/huge"))).DownReason(),
              HasSubstr("60000x60000 is too large"));

  const std::string part =
      "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: 2000000000\r\n\r\n";
  server.Serve("/endless", part + std::string(70 << 20, 'x'), "multipart/x-mixed-replace");
  EXPECT_THAT(WatchedCamera(OptionsFor(server.url("/endless"))).DownReason(),
              HasSubstr("64 MB came without a whole frame"));
}

TEST(Playlists, NeverOpenAnythingElse) {
  MjpegServer target({.seconds = 1});
  const TempFolder folder;
  const std::string url = target.url();
  const std::vector<std::string> playlists = {
      "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + url + "\n#EXT-X-ENDLIST\n",
      "<?xml version=\"1.0\"?><MPD xmlns=\"urn:mpeg:dash:schema:mpd:2011\" type=\"static\" "
      "mediaPresentationDuration=\"PT1S\"><Period><AdaptationSet mimeType=\"video/mp4\">"
      "<Representation id=\"1\" bandwidth=\"1\"><BaseURL>" +
          url + "</BaseURL></Representation></AdaptationSet></Period></MPD>",
      "ffconcat version 1.0\nfile " + url + "\n",
      url + "\n",
  };
  for (const std::string& playlist : playlists) {
    target.Serve("/list", playlist, "application/octet-stream");
    for (const std::string& source : {folder.Write("clip.mp4", playlist), target.url("/list")}) {
      EXPECT_THAT(RecordingReader::Open(source).status().ToString(), HasSubstr("not a video"))
          << playlist;
    }
  }
  EXPECT_THAT(WatchedCamera(OptionsFor(target.url("/moved"))).DownReason(), HasSubstr("redirect"));
  EXPECT_EQ(target.connections(), 0);
}

}  // namespace
}  // namespace rankmask
