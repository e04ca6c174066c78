#pragma once

#include <span>
#include <vector>

#include "solvers/batch/products.h"
#include "solvers/mask/bit_mask.h"
#include "solvers/picture.h"

namespace rankmask {

// A clip is a matrix with one frame a column: its luma row by row, then any chroma.

Index ColumnLength(cv::Size size, bool colour);

// One plane, or three.
std::vector<cv::Mat> Planes(const Picture& picture);

// A copy at this size, with or without chroma.
Picture Conform(const Picture& picture, cv::Size size, bool colour);

// The frames are alike in size and colour.
Matrix ClipMatrix(std::span<const Picture> frames);

// A column as a picture with the layout of `like`.
Picture ColumnPicture(const Matrix& matrix, Index column, const Picture& like);

// The size of a column's luma entries, as CV_8UC1.
cv::Mat ColumnMagnitude(const Matrix& matrix, Index column, cv::Size size);

// Where most of a 5x5 neighbourhood differs by more than `threshold` levels, luma and chroma added.
BitMask DifferenceMask(const Picture& frame, const Picture& background, int threshold);

}  // namespace rankmask
