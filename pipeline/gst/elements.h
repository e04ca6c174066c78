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

// A parser that repacks the stream as the decoder wants it, or null if it takes `caps` as they are.
// MP4 holds H.264 with lengths, for instance, and many hardware decoders want start codes.
GstElement* AddAdapterIfNeeded(GstBin* bin, GstCaps* caps, GstElement* decoder);

// False for any element that might open a file or an address named inside the stream, as the
// readers of HLS, DASH and SDP do.
bool ReadsOnlyItsInput(GstElementFactory* factory);

// "video/x-h264". Empty for null or empty caps.
std::string MediaType(const GstCaps* caps);
// Refuses frames past the size limits. Caps that state no size pass.
absl::Status CheckFrameSize(const GstCaps* caps);

}  // namespace rankmask
