#pragma once

#include <span>

#include "solvers/batch/products.h"
#include "solvers/picture.h"

namespace rankmask {

// Each frame's luma at a very small size, as a column.
Matrix Thumbnails(std::span<const Picture> frames);

// The factors that bring a frame into the light of a reference.
struct Relighting {
  float overall = 1;
  cv::Mat local;  // CV_32FC1 and smooth, with `overall` included.
};

// Takes two thumbnails, and gives `local` this size.
Relighting FitRelighting(const Vector& frame, const Vector& reference, cv::Size size);

}  // namespace rankmask
