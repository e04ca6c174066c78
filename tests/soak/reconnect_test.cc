#include <fmt/format.h>
#include <gtest/gtest.h>

#include <functional>
#include <sstream>

#include "tests/support/clips.h"
#include "tests/support/mjpeg_server.h"
#include "tests/support/process.h"
#include "tests/support/rtsp_server.h"
#include "tests/support/wait.h"

namespace rankmask {
namespace {

// Of each kind; there are ten kinds.
constexpr int kReconnects = 100;

const RtspServerOptions kTiny = {.size = {96, 64}, .seconds = 2};

// `disturb` is called a few times a second, at any point of the connection's life. Gives the
// number of connections that had frames.
int ExpectFlat(
    const std::string& source, const Arguments& settings = {},
    const std::function<void()>& disturb = [] {}) {
  Arguments command = {RECONNECT_PROBE, source, std::to_string(kReconnects)};
  command.insert(command.end(), settings.begin(), settings.end());
  // Without the allocators' caches, the heap's size is what is really in use.
  Process probe(command, {"G_SLICE=always-malloc", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0"});
  int round = 0;
  const auto finished = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20 + 120 * (round++ % 5)));
    disturb();
    return !probe.Running();
  };
  EXPECT_TRUE(WaitFor(finished, std::chrono::minutes(5)));
  EXPECT_EQ(probe.Wait(), 0) << probe.err();
  std::istringstream complaints(probe.err());
  for (std::string line; std::getline(complaints, line);) {
    // GStreamer 1.22 says this of its own events when a connection breaks as it starts to play.
    EXPECT_TRUE(line.empty() || line.find("gst_event_set_seqnum") != std::string::npos) << line;
  }

  int64_t heap_bytes = 0;
  int threads = 0;
  int descriptors = 0;
  int with_frames = 0;
  EXPECT_TRUE(std::istringstream(probe.out()) >> heap_bytes >> threads >> descriptors >>
              with_frames);
  fmt::print("{} reconnects, {} with frames: {:+} kB of heap, {:+} threads, {:+} descriptors\n",
             kReconnects, with_frames, heap_bytes / 1000, threads, descriptors);
  std::fflush(stdout);
  // GLib keeps a few idle threads, and UDP's caches take a few hundred connections to fill.
  EXPECT_LE(heap_bytes, 100'000);
  EXPECT_LE(threads, 4);
  EXPECT_LE(descriptors, 2);
  return with_frames;
}

void ExpectFlatWhenClosed(const RtspServerOptions& options) {
  Arguments settings = {"timeout_seconds=0.5"};
  RtspServer server(options);
  if (options.udp) settings.emplace_back("transport=udp");
  if (options.tls) settings.push_back("tls_ca_file=" + server.certificate());
  EXPECT_GT(ExpectFlat(server.url(), settings, [&] { server.Close(); }), 0);
}

TEST(Reconnects, RtspClosed) { ExpectFlatWhenClosed(kTiny); }

TEST(Reconnects, RtspOverTlsClosed) {
  RtspServerOptions options = kTiny;
  options.tls = true;
  ExpectFlatWhenClosed(options);
}

TEST(Reconnects, RtspOverUdpClosed) {
  RtspServerOptions options = kTiny;
  options.udp = true;
  ExpectFlatWhenClosed(options);
}

TEST(Reconnects, RtspFrozen) {
  RtspServer server(kTiny);
  server.Freeze(true);
  ExpectFlat(server.url(), {"timeout_seconds=0.5"});
}

TEST(Reconnects, RtspRefused) {
  RtspServer server(kTiny);
  server.Stop();
  ExpectFlat(server.url());
}

TEST(Reconnects, RtspWrongPassword) {
  RtspServerOptions options = kTiny;
  options.username = options.password = "admin";
  ExpectFlat(RtspServer(options).url(), {"username=admin", "password=wrong"});
}

TEST(Reconnects, MjpegClosed) {
  MjpegServer server({.size = kTiny.size, .fps = 60, .seconds = 1});
  EXPECT_GT(ExpectFlat(server.url(), {}, [&] { server.Close(); }), kReconnects / 10);
}

TEST(Reconnects, MjpegNotFound) { ExpectFlat(MjpegServer({.seconds = 1}).url("/typo")); }

// Like a looping file, this opens and reads a container to its end again and again.
TEST(Reconnects, FileServedToItsEnd) {
  const TempFolder folder;
  WriteClip(folder / "a.mkv", DemoFrames(kTiny.size, 15, 5), 15);
  MjpegServer server({.seconds = 1});
  server.Serve("/clip", folder.Read("a.mkv"), "video/x-matroska");
  EXPECT_GT(ExpectFlat(server.url("/clip")), kReconnects / 2);
}

TEST(Reconnects, FileThatIsNotVideo) {
  ExpectFlat(TempFolder().Write("notes.mp4", "These are my notes on the yard camera.\n"));
}

}  // namespace
}  // namespace rankmask
