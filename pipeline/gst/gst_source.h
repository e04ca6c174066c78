#pragma once

#include <memory>

#include "pipeline/address.h"
#include "pipeline/source.h"

namespace rankmask {

// A video file, a device, or an RTSP or HTTP stream, decoded as fast as it comes.
std::unique_ptr<Source> MakeGstSource(SourceAddress address, SourceOptions options,
                                      Playback playback);

}  // namespace rankmask
