#pragma once

#include <absl/status/statusor.h>
#include <gst/video/video.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "pipeline/engine.h"
#include "pipeline/gst/sample_reader.h"

namespace rankmask {

// The camera settings that mean something for frames that are already decoded.
const std::vector<Setting<CameraOptions>>& ElementSettings();

// The work of the rankmask element, free of GObject: buffers go through the same reader and engine
// as a recording's frames. Any thread may call Set and Get; one at a time calls the rest.
class MaskFilter {
 public:
  // A property's setter cannot fail, so a bad value fails the next Start or Process.
  void Set(const Setting<CameraOptions>& setting, std::string text);
  std::string Get(const Setting<CameraOptions>& setting) const;

  absl::Status Start();
  void Stop();
  // Any raw video in system memory.
  absl::Status SetCaps(GstCaps* caps);
  // The result may hold a reference to the buffer.
  absl::StatusOr<ResultPtr> Process(GstBuffer* buffer, const GstSegment& segment);

 private:
  absl::Status ApplySettings();
  absl::StatusOr<Handle<GstBuffer, UnrefMiniObject>> Readable(GstBuffer* buffer);

  mutable std::mutex mutex_;  // Guards the next two.
  std::map<std::string, std::string> values_;
  bool values_changed_ = false;

  std::unique_ptr<Engine> engine_;
  DepthMapper depth_;
  std::unique_ptr<SampleReader> reader_;
  GstVideoInfo input_{};
  GstVideoInfo converted_{};
  Handle<GstVideoConverter, gst_video_converter_free> converter_;  // Null if the reader needs none.
  CapsHandle reader_caps_;
};

}  // namespace rankmask
