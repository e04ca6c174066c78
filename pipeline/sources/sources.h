#pragma once

#include <memory>

#include "pipeline/address.h"
#include "pipeline/source.h"

namespace rankmask {

// demo://?width=640&height=360&fps=15&seconds=20, each part optional. Without `seconds` it lasts
// 20 s as a recording and for ever as a camera.
absl::StatusOr<std::unique_ptr<Source>> MakeDemoSource(const std::string& address,
                                                       Playback playback);

// A video file or a folder of images, whichever the path is when the source runs.
std::unique_ptr<Source> MakePathSource(const SourceAddress& address, const SourceOptions& options,
                                       Playback playback);

// Plays a recording at its own pace, again and again, with timestamps that keep rising.
std::unique_ptr<Source> MakeLoopingSource(std::unique_ptr<Source> recording);

}  // namespace rankmask
