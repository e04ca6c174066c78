#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/mask/bit_mask.h"

namespace rankmask {

// Corners as shares of the picture: (0, 0) is its top left and (1, 1) its bottom right.
using Polygon = std::vector<cv::Point2d>;

inline constexpr int kMaxPolygonPoints = 256;
inline constexpr int kMaxPolygons = 64;

// Reads "x,y x,y x,y; x,y x,y x,y". Empty text is no polygon. Gives nothing for text that breaks
// the rule that PolygonRule states.
std::optional<std::vector<Polygon>> ParsePolygons(std::string_view text);
std::string FormatPolygons(std::span<const Polygon> polygons);
std::string PolygonRule();

// The pixels that any of the polygons covers.
BitMask FillPolygons(std::span<const Polygon> polygons, cv::Size size);

}  // namespace rankmask
