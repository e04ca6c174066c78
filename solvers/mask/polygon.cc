#include "solvers/mask/polygon.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

namespace rankmask {
namespace {

std::optional<Polygon> ParsePolygon(absl::string_view text) {
  std::vector<double> numbers;
  for (const auto word : absl::StrSplit(text, absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty())) {
    double number = 0;
    if (!absl::SimpleAtod(word, &number) || !(number >= 0 && number <= 1)) return std::nullopt;
    numbers.push_back(number);
  }
  const size_t points = numbers.size() / 2;
  if (numbers.size() % 2 != 0 || points < 3 || points > kMaxPolygonPoints) return std::nullopt;
  Polygon polygon;
  for (size_t i = 0; i < points; ++i) polygon.emplace_back(numbers[2 * i], numbers[2 * i + 1]);
  return polygon;
}

}  // namespace

std::optional<std::vector<Polygon>> ParsePolygons(std::string_view text) {
  std::vector<Polygon> polygons;
  const absl::string_view all(text.data(), text.size());
  for (const auto part : absl::StrSplit(all, ';', absl::SkipWhitespace())) {
    std::optional<Polygon> polygon = ParsePolygon(part);
    if (!polygon || polygons.size() == kMaxPolygons) return std::nullopt;
    polygons.push_back(*std::move(polygon));
  }
  return polygons;
}

std::string FormatPolygons(std::span<const Polygon> polygons) {
  std::string text;
  for (const Polygon& polygon : polygons) {
    if (!text.empty()) text += ";";
    for (const cv::Point2d& point : polygon) {
      text += fmt::format("{}{},{}", text.empty() ? "" : " ", point.x, point.y);
    }
  }
  return text;
}

std::string PolygonRule() {
  return fmt::format("up to {} polygons of 3 to {} points x,y from 0 to 1, with ; between polygons",
                     kMaxPolygons, kMaxPolygonPoints);
}

BitMask FillPolygons(std::span<const Polygon> polygons, cv::Size size) {
  if (polygons.empty()) return BitMask(size);
  cv::Mat image(size, CV_8UC1, cv::Scalar(0));
  for (const Polygon& polygon : polygons) {
    std::vector<cv::Point> corners;
    for (const cv::Point2d& point : polygon) {
      corners.emplace_back(cvRound(point.x * size.width), cvRound(point.y * size.height));
    }
    // One call each: in a single call, overlapping polygons would cancel out.
    cv::fillPoly(image, std::vector<std::vector<cv::Point>>{corners}, cv::Scalar(255));
  }
  return BitMask::FromImage(image);
}

}  // namespace rankmask
