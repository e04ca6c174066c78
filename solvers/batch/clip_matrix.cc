#include "solvers/batch/clip_matrix.h"

#include <opencv2/imgproc.hpp>

namespace rankmask {
namespace {

// OpenCV has no header type for values that are only read.
cv::Mat PlaneAt(const double* values, cv::Size size) {
  return {size, CV_64FC1, const_cast<double*>(values)};
}

}  // namespace

Index ColumnLength(cv::Size size, bool colour) {
  return size.area() + (colour ? 2 * ChromaSize(size).area() : 0);
}

std::vector<cv::Mat> Planes(const Picture& picture) {
  if (!picture.has_colour()) return {picture.y};
  return {picture.y, picture.u, picture.v};
}

Picture Conform(const Picture& picture, cv::Size size, bool colour) {
  Picture copy = Picture::Allocate(size, colour);
  const std::vector<cv::Mat> sources = Planes(picture);
  std::vector<cv::Mat> targets = Planes(copy);
  for (size_t plane = 0; plane < targets.size(); ++plane) {
    if (plane < sources.size()) {
      cv::resize(sources[plane], targets[plane], targets[plane].size(), 0, 0, cv::INTER_AREA);
    } else {
      targets[plane] = kNeutralChroma;
    }
  }
  return copy;
}

Matrix ClipMatrix(std::span<const Picture> frames) {
  Matrix matrix(ColumnLength(frames[0].size(), frames[0].has_colour()), frames.size());
  double* next = matrix.data();
  for (const Picture& frame : frames) {
    for (const cv::Mat& plane : Planes(frame)) {
      plane.convertTo(PlaneAt(next, plane.size()), CV_64F);
      next += plane.total();
    }
  }
  return matrix;
}

Picture ColumnPicture(const Matrix& matrix, Index column, const Picture& like) {
  Picture picture = Picture::Allocate(like.size(), like.has_colour());
  const double* next = matrix.col(column).data();
  for (const cv::Mat& plane : Planes(picture)) {
    PlaneAt(next, plane.size()).convertTo(plane, CV_8U);
    next += plane.total();
  }
  return picture;
}

cv::Mat ColumnMagnitude(const Matrix& matrix, Index column, cv::Size size) {
  cv::Mat magnitude;
  cv::convertScaleAbs(PlaneAt(matrix.col(column).data(), size), magnitude);
  return magnitude;
}

BitMask DifferenceMask(const Picture& frame, const Picture& background, int threshold) {
  const std::vector<cv::Mat> seen = Planes(frame);
  const std::vector<cv::Mat> expected = Planes(background);
  cv::Mat total = cv::Mat::zeros(frame.size(), CV_8UC1);
  for (size_t plane = 0; plane < seen.size(); ++plane) {
    cv::Mat difference;
    cv::absdiff(seen[plane], expected[plane], difference);
    cv::resize(difference, difference, total.size());
    total += difference;
  }
  cv::Mat majority;
  cv::medianBlur(total > threshold, majority, 5);
  return BitMask::FromImage(majority);
}

}  // namespace rankmask
