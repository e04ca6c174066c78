#pragma once

#include <memory>

#include "solvers/options.h"
#include "solvers/rivals/frame_subspace.h"

namespace rankmask {

// What a tracker may know about the frame in hand.
struct TrackerContext {
  float noise = 0;      // The deviation of a background entry from the model.
  float threshold = 0;  // The least difference that makes a pixel foreground.
  float elapsed_seconds = 0;
  Shrinkage shrink;
};

// The part of an online method that its paper describes: x = U v + s for a centred frame x.
class SubspaceTracker {
 public:
  virtual ~SubspaceTracker() = default;

  // Returns v, and writes the pixels where s is foreground into `support` as 255.
  virtual Eigen::VectorXf Separate(const FrameVector& x, const FrameSubspace& subspace,
                                   const TrackerContext& context, cv::Mat& support) = 0;
  // `background` is the frame with its foreground replaced by U v.
  virtual void Learn(const FrameVector& background, const TrackerContext& context,
                     FrameSubspace& subspace) = 0;
};

using TrackerMaker = std::unique_ptr<SubspaceTracker> (*)(const SolverOptions&, cv::Size grid);

std::unique_ptr<SubspaceTracker> MakeGosusTracker(const SolverOptions& options, cv::Size grid);
std::unique_ptr<SubspaceTracker> MakeReprocsTracker(const SolverOptions& options, cv::Size grid);

// Writes 255 where a pixel of `x` is longer than `threshold`, and 0 elsewhere.
inline void MarkLongPixels(const FrameVector& x, float threshold, cv::Mat& support) {
  Eigen::Array<uint8_t, Eigen::Dynamic, 1>::Map(support.data, x.size() / kFramePlanes) =
      (PixelEnergy(x) > threshold * threshold).cast<uint8_t>() * uint8_t{255};
}

}  // namespace rankmask
