#pragma once

#include <absl/status/statusor.h>
#include <gst/gst.h>

#include <string>

#include "pipeline/address.h"
#include "pipeline/gst/handles.h"
#include "pipeline/source.h"

namespace rankmask {

template <typename Object>
using GstHandle = Handle<Object, gst_object_unref>;

inline void UnrefMiniObject(void* object) { gst_mini_object_unref(GST_MINI_OBJECT_CAST(object)); }
using CapsHandle = Handle<GstCaps, UnrefMiniObject>;
using MessageHandle = Handle<GstMessage, UnrefMiniObject>;
using SampleHandle = Handle<GstSample, UnrefMiniObject>;

// Safe to call any number of times, from any thread.
void InitGStreamer();

// The functions that add an element leave it owned by `bin`. If it is not installed, the error
// names its Debian package.
absl::StatusOr<GstElement*> AddElement(GstBin* bin, const std::string& factory,
                                       const std::string& package = "gstreamer1.0-plugins-base");

// The element that reads the file, device or connection. The address only ever becomes a property.
absl::StatusOr<GstElement*> AddInput(GstBin* bin, const SourceAddress& address,
                                     const SourceOptions& options);

// The decoder that the options name, or else the best software decoder for `caps`.
absl::StatusOr<GstElement*> AddDecoder(GstBin* bin, GstCaps* caps, const SourceOptions& options);

// False for any element that might open a file or an address named inside the stream, as the
// readers of HLS, DASH and SDP do.
bool ReadsOnlyItsInput(GstElementFactory* factory);

// "video/x-h264". Empty for null or empty caps.
std::string MediaType(const GstCaps* caps);
// Zero where the caps do not say.
cv::Size FrameSize(const GstCaps* caps);

}  // namespace rankmask
