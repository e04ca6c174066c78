#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "pipeline/frame.h"

namespace rankmask {

// CameraSettings gives each field's range and meaning.
struct SourceOptions {
  std::string username;
  std::string password;
  std::string transport = "tcp";
  std::string tls_ca_file;
  bool tls_verify = true;
  double timeout_seconds = 8;
  std::string decoder;
  int decoder_threads = 0;
  double assumed_fps = 25;

  bool operator==(const SourceOptions& other) const = default;
};

// What a source learns about itself. Zero stands for unknown.
struct SourceInfo {
  double fps = 0;
  bool fps_assumed = false;    // The source has no timestamps, so `fps` is the assumed_fps setting.
  int64_t frame_estimate = 0;  // Good enough for a progress bar, not for a loop bound.
};

// A source calls these from threads of its own, and never after Run has returned.
struct SourceSink {
  // Calls come one at a time, and may block to slow the source down.
  std::function<void(Frame)> on_frame;
  // Comes before the first frame, and may be corrected before the second.
  std::function<void(const SourceInfo&)> on_info = [](const SourceInfo&) {};
  // Trouble that the source survives, such as a damaged frame. Holds no secret.
  std::function<void(const std::string&)> on_warning = [](const std::string&) {};
  // A live source gave up this many frames, undecoded, because decoding fell behind.
  std::function<void(int64_t)> on_skipped = [](int64_t) {};
};

// Delivers frames until cancelled, ended or failed. It never retries.
class Source {
 public:
  virtual ~Source() = default;

  // OK at the end of the video, Cancelled after a stop request, and otherwise the cause, in words
  // that hold no secret. Each call starts from the beginning.
  virtual absl::Status Run(const SourceSink& sink, std::stop_token stop) = 0;
};

enum class Playback : uint8_t {
  kEveryFrame,  // As fast as the sink takes frames; none is lost.
  kLive,        // As a camera: files play at their own pace and loop, and late frames are skipped.
};

// Only checks the address; files and connections are opened by Run.
absl::StatusOr<std::unique_ptr<Source>> MakeSource(const std::string& address,
                                                   const SourceOptions& options, Playback playback);

}  // namespace rankmask
