#pragma once

#include <string>
#include <vector>

#include "solvers/picture.h"

namespace rankmask {

// A band for each clip, with a column for each solver: a picture above a mask.
class ContactSheet {
 public:
  void StartBand(cv::Size frame);
  // `picture` has full range, and `mask` is CV_8UC1 or empty.
  void Add(const std::string& caption, const Picture& picture, const cv::Mat& mask);
  // BGR. Every band has the same number of columns.
  cv::Mat Draw() const;

 private:
  cv::Size cell_;
  std::vector<std::vector<cv::Mat>> bands_;
};

}  // namespace rankmask
