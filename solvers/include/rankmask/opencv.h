#pragma once

#include <opencv2/video/background_segm.hpp>

#include "solvers/options.h"

namespace rankmask {

// Stands in for cv::createBackgroundSubtractorMOG2(). OpenCV's interface has no timestamps, so
// frames count as 1 / `fps` seconds apart.
//
// apply takes 8-bit grey, BGR or BGRA and gives 0 and 255. A frame of a new size or type restarts
// the model. A learning rate of 0 freezes the model once it has learned the scene, 1 restarts it,
// and any other leaves the pace to the solver. Bad options or frames throw cv::Exception.
cv::Ptr<cv::BackgroundSubtractor> CreateBackgroundSubtractor(double fps = 25,
                                                             const SolverOptions& options = {});

}  // namespace rankmask
