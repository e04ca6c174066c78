#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "solvers/tiled/model.h"

// A model as bytes, all little-endian. Layout 1:
//
//   header      "tile", then u32 layout, u32 width, u32 height, f32 age in seconds
//   each tile   TileBytes mean, TileMemory, TileEnergy, u32 rank, and for each basis vector
//               f32 singular value, f32 spread, TileVector
namespace rankmask {

std::string EncodeModel(const Model& model);

// Drops the basis vectors past `max_rank`. Fails as Solver::LoadModel does.
absl::StatusOr<Model> DecodeModel(std::string_view bytes, cv::Size size, int max_rank);

}  // namespace rankmask
