#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "pipeline/gst/gst_source.h"
#include "pipeline/image_file.h"
#include "pipeline/sources/depth_mapper.h"
#include "pipeline/sources/sources.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

class PathSource final : public Source {
 public:
  PathSource(const SourceAddress& address, const SourceOptions& options, Playback playback)
      : path_(address.location),
        fps_(options.assumed_fps),
        video_(MakeGstSource(address, options, playback)) {}

  absl::Status Run(const SourceSink& sink, std::stop_token stop) override {
    if (access(path_.c_str(), R_OK) != 0) {
      const int cause = errno;
      return {cause == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kPermissionDenied,
              cause == ENOENT ? "no such file or folder" : std::generic_category().message(cause)};
    }
    std::error_code ignored;
    if (std::filesystem::is_directory(path_, ignored)) return RunFolder(sink, stop);
    // Opening a pipe could block for ever, beyond the reach of any stop request.
    if (!std::filesystem::is_regular_file(path_, ignored)) {
      return absl::InvalidArgumentError("not a regular file or a folder");
    }
    if (std::filesystem::file_size(path_, ignored) == 0) {
      return absl::InvalidArgumentError("not a video: the file is empty");
    }
    return video_->Run(sink, stop);
  }

 private:
  absl::Status RunFolder(const SourceSink& sink, const std::stop_token& stop) {
    ASSIGN_OR_RETURN(const std::vector<std::filesystem::path> files, ListImages(path_));
    sink.on_info({.fps = fps_, .fps_assumed = true, .frame_estimate = std::ssize(files)});
    int64_t count = 0;
    for (const std::filesystem::path& file : files) {
      if (stop.stop_requested()) return absl::CancelledError("stopped");
      const SteadyClock::time_point start = SteadyClock::now();
      Frame frame;
      ASSIGN_OR_RETURN(frame.picture, ReadImageAtFullDepth(file));
      if (frame.picture.y.depth() == CV_16U) frame.picture.y = depth_.Map(frame.picture.y);
      frame.full_range = true;
      frame.seconds = static_cast<double>(count) / fps_;
      frame.sequence = ++count;
      frame.MarkDecoded(start);
      sink.on_frame(std::move(frame));
    }
    return absl::OkStatus();
  }

  std::filesystem::path path_;
  double fps_;
  std::unique_ptr<Source> video_;
  DepthMapper depth_;
};

}  // namespace

std::unique_ptr<Source> MakePathSource(const SourceAddress& address, const SourceOptions& options,
                                       Playback playback) {
  return std::make_unique<PathSource>(address, options, playback);
}

}  // namespace rankmask
