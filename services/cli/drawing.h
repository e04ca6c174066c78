#pragma once

#include <string>

#include "pipeline/result.h"

namespace rankmask {

// Every picture here is BGR.

// The frame with its foreground tinted and boxed.
cv::Mat DrawOverlay(const Result& result);

// White where foreground was found, red where it is false, blue where it was missed, and grey
// where the labels are not scored.
cv::Mat DrawErrors(const BitMask& mask, const cv::Mat& labels);

// Writes in the top left corner.
void DrawCaption(cv::Mat& picture, const std::string& text);

}  // namespace rankmask
