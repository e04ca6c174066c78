#pragma once

#include <cstdint>

#include "solvers/mask/bit_mask.h"

namespace rankmask {

// CDnet's labels are 0 (background), 50 (shadow, scored as background), 85 (outside the region of
// interest), 170 (unknown) and 255 (foreground). Any other value counts as the nearest of those.
inline constexpr uint8_t kFirstUnscoredLabel = (50 + 85) / 2 + 1;
inline constexpr uint8_t kLastUnscoredLabel = (170 + 255) / 2;
constexpr bool IsBackgroundLabel(uint8_t label) { return label < kFirstUnscoredLabel; }
constexpr bool IsForegroundLabel(uint8_t label) { return label > kLastUnscoredLabel; }

// Pixel counts, summed over a clip before any ratio is taken. A ratio of nothing to nothing is 1
// if no pixel is wrong, and otherwise 0.
struct Score {
  int64_t true_positives = 0;
  int64_t false_positives = 0;
  int64_t false_negatives = 0;
  int64_t true_negatives = 0;

  Score& operator+=(const Score& other);

  int64_t wrong() const { return false_positives + false_negatives; }
  int64_t scored() const { return wrong() + true_positives + true_negatives; }
  double precision() const;
  double recall() const;
  double f() const;
  // The percentage of wrong classifications.
  double pwc() const;
};

// `labels` is CV_8UC1, at the mask's size.
Score ScoreMask(const BitMask& mask, const cv::Mat& labels);

}  // namespace rankmask
