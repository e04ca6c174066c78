#pragma once

#include <memory>
#include <string>

#include <opencv2/core/types.hpp>

namespace rankmask {

struct RtspServerOptions {
  cv::Size size = {320, 180};
  int fps = 15;
  int seconds = 12;        // After this the scene starts again.
  std::string username{};  // Empty for an open stream.
  std::string password{};
  bool digest = false;  // Digest authentication in place of Basic.
  bool udp = false;     // Offers only UDP in place of only TCP.
  bool tls = false;
  bool audio = false;  // Puts an audio track before the video; it does not freeze.
  // Encodes a live test pattern with these elements in place of the demo: "jpegenc ! rtpjpegpay".
  std::string encoder{};
  // Or plays the H.264 of this file, which has no B-frames, at `fps`.
  std::string recording{};
};

// A real gst-rtsp-server on a free loopback port. It plays DemoScene(size) as H.264, encoded once
// and from time zero for each connection: a client's nth frame has TrueMask((n - 1) / fps).
class RtspServer {
 public:
  explicit RtspServer(const RtspServerOptions& options = {});
  ~RtspServer();

  // Without credentials.
  std::string url() const;
  // With `tls`, the file for the tls_ca_file setting.
  std::string certificate() const;
  // Connections accepted, and audio tracks set up, so far.
  int connections() const;
  int audio_setups() const;

  // While frozen, connections stay open and answer, but carry no video.
  void Freeze(bool frozen);
  // Freezes, and until the next of these calls answers nothing, like a camera without its cable.
  void Hang();
  // Closes the connections, and goes on listening.
  void Close();
  // Also stops listening, like a camera without power. Start listens on the same port again.
  void Stop();
  void Start();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rankmask
