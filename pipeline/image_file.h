#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <vector>

#include "solvers/picture.h"

namespace rankmask {

// Reads a PNG, JPEG, BMP, TIFF or PNM file as full-range YUV. Grey values arrive unchanged in `y`,
// also from a palette or from equal red, green and blue. 16-bit grey is divided by 257.
absl::StatusOr<Picture> ReadImage(const std::filesystem::path& file);

// The same, except that 16-bit grey keeps its depth: `y` is then CV_16UC1.
absl::StatusOr<Picture> ReadImageAtFullDepth(const std::filesystem::path& file);

// The numbered images of a folder, in numeric order, without stray files.
absl::StatusOr<std::vector<std::filesystem::path>> ListImages(const std::filesystem::path& folder);

}  // namespace rankmask
