#pragma once

#include <memory>
#include <string>

#include <opencv2/core/types.hpp>

namespace rankmask {

struct MjpegServerOptions {
  cv::Size size = {320, 180};
  int fps = 15;
  int seconds = 6;         // After this the scene starts again.
  std::string username{};  // For Basic authentication; empty for an open stream.
  std::string password{};
  bool tls = false;
};

// A real HTTP server on a free loopback port that plays DemoScene(size) as multipart JPEG, from
// time zero for each connection.
class MjpegServer {
 public:
  explicit MjpegServer(const MjpegServerOptions& options = {});
  ~MjpegServer();

  // The stream is at /camera, and /moved redirects to it.
  std::string url(const std::string& path = "/camera") const;
  // With `tls`, the file for the tls_ca_file setting.
  std::string certificate() const;
  // Serves a fixed body at a path.
  void Serve(const std::string& path, const std::string& body, const std::string& content_type);
  // Requests for the stream so far.
  int connections() const;

  // While frozen, connections stay open but carry nothing.
  void Freeze(bool frozen);
  // Closes the connections, and goes on listening.
  void Close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rankmask
