#include "services/cli/scoring.h"

#include <algorithm>

#include <opencv2/core.hpp>

namespace rankmask {
namespace {

double Share(int64_t right, int64_t mistaken, const Score& score) {
  if (right + mistaken == 0) return score.wrong() == 0 ? 1 : 0;
  return static_cast<double>(right) / static_cast<double>(right + mistaken);
}

}  // namespace

Score& Score::operator+=(const Score& other) {
  true_positives += other.true_positives;
  false_positives += other.false_positives;
  false_negatives += other.false_negatives;
  true_negatives += other.true_negatives;
  return *this;
}

double Score::precision() const { return Share(true_positives, false_positives, *this); }
double Score::recall() const { return Share(true_positives, false_negatives, *this); }
double Score::f() const { return Share(2 * true_positives, wrong(), *this); }
double Score::pwc() const { return 100 * (1 - Share(scored() - wrong(), wrong(), *this)); }

Score ScoreMask(const BitMask& mask, const cv::Mat& labels) {
  CV_Assert(labels.type() == CV_8UC1 && labels.size() == mask.size());
  Score score;
  for (int y = 0; y < mask.height(); ++y) {
    const uint8_t* row = labels.ptr(y);
    mask.ForEachRun(y, [&](int begin, int end) {
      score.true_positives += std::count_if(row + begin, row + end, IsForegroundLabel);
      score.false_positives += std::count_if(row + begin, row + end, IsBackgroundLabel);
    });
  }
  score.false_negatives = cv::countNonZero(labels > kLastUnscoredLabel) - score.true_positives;
  score.true_negatives = cv::countNonZero(labels < kFirstUnscoredLabel) - score.false_positives;
  return score;
}

}  // namespace rankmask
