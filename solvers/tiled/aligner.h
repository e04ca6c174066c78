#pragma once

#include <vector>

#include "solvers/tiled/model.h"

namespace rankmask {

// Follows a shaking camera to the whole pixel, by looking for a few well-textured tiles of the
// model in each frame. What is left under a pixel is of rank 2, and the tiles' bases learn it.
class Aligner {
 public:
  explicit Aligner(const Grid& grid);

  void Reset();
  // Where the model's origin lies in this frame. `hidden` cells held objects in the last one.
  cv::Point Align(const Model& model, const Picture& frame, const TileBits& hidden,
                  float elapsed_seconds);
  // True once the camera has come to rest away from the model, which leaves a strip unwatched.
  bool HasDrifted() const;

 private:
  struct Probe {
    cv::Rect region;  // Of tiles; the probe is the best of them.
    int tile = 0;
    cv::Point origin;
    float level = 0;
    float contrast = 0;
    Aligned<int16_t, kLumaValues> pattern{};
  };

  void Choose(const Model& model, const TileBits& hidden, Probe& probe) const;
  cv::Point Search(const cv::Mat& luma) const;
  float Cost(const cv::Mat& luma, cv::Point shift, size_t every) const;
  cv::Point Descend(const cv::Mat& luma, cv::Point from, int step, float& cost) const;

  Grid grid_;
  int reach_;
  std::vector<Probe> probes_;
  size_t turn_ = 0;
  cv::Point shift_;
  cv::Point2f mean_shift_;
};

}  // namespace rankmask
