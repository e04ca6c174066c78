#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <filesystem>
#include <functional>
#include <string_view>

#include "pipeline/camera_options.h"
#include "pipeline/result.h"
#include "services/cli/labelled_clip.h"

namespace cv {
class BackgroundSubtractor;
}

namespace rankmask {

// OpenCV's subtractors, which `eval` and `bench` run beside the product.
inline constexpr std::array<std::string_view, 2> kPeerNames = {"mog2", "knn"};

// With OpenCV's default settings. `name` is one of kPeerNames.
std::shared_ptr<cv::BackgroundSubtractor> MakePeer(std::string_view name);

// Gives the mask of each frame of one clip, in order.
using Segmenter = std::function<absl::StatusOr<BitMask>(const LabelledFrame&)>;

absl::StatusOr<Segmenter> ProductSegmenter(const CameraOptions& options, WorkerPool* pool);
// Shadows count as background, and no clean-up is added.
Segmenter PeerSegmenter(std::string_view name);
// Reads the image that has each scored frame's number. Other frames get no mask.
absl::StatusOr<Segmenter> FolderSegmenter(const std::filesystem::path& folder);

}  // namespace rankmask
