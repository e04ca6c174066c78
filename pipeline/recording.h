#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string>

#include "pipeline/source.h"

namespace rankmask {

// Reads every frame of a video file, an image folder or any other source, in order, decoding a few
// frames ahead on a thread of its own. The values of 8-bit grey input arrive unchanged.
//
//   while (std::optional<Frame> frame = reader->Next()) Use(*frame);
//   return reader->status();
class RecordingReader {
 public:
  // Waits for the first frame, so a missing file or one that is not video fails here. A `max_fps`
  // above zero leaves frames out, as the camera setting of that name does.
  static absl::StatusOr<std::unique_ptr<RecordingReader>> Open(const std::string& address,
                                                               const SourceOptions& options = {},
                                                               double max_fps = 0);
  ~RecordingReader();

  // Nothing once the recording has ended or failed.
  std::optional<Frame> Next();
  // After the last frame: OK, or why reading stopped early.
  absl::Status status() const;

  SourceInfo info() const;
  // Damaged frames and the like, so far. The first is logged.
  int64_t warnings() const;

 private:
  struct State;
  RecordingReader();

  std::unique_ptr<State> state_;
};

}  // namespace rankmask
