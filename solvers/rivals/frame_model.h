#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "solvers/picture.h"
#include "solvers/rivals/frame_subspace.h"

namespace rankmask {

// The grid on which a frame of this size is modelled: about 160x120 at most.
cv::Size WorkingGrid(cv::Size frame);
void ToFrameVector(const Picture& picture, cv::Size grid, FrameVector& x);
Picture ToPicture(FrameVector x, cv::Size grid, cv::Size size);

// What a whole-frame method knows of its scene.
struct FrameModel {
  FrameVector mean;  // Empty before the first frame.
  FrameSubspace subspace;
  float noise = 1;
};

// Whose model it is. Bytes load only for the same.
struct ModelOwner {
  std::string method;
  cv::Size frame;
  int max_rank = 0;
};

std::string SaveFrameModel(const FrameModel& model, const ModelOwner& owner);
// Fails as Solver::LoadModel does.
absl::StatusOr<FrameModel> LoadFrameModel(std::string_view bytes, const ModelOwner& owner);

}  // namespace rankmask
