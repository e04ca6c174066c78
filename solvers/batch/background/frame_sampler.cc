#include "solvers/batch/background/frame_sampler.h"

#include <algorithm>

#include "solvers/batch/clip_matrix.h"

namespace rankmask {
namespace {

constexpr int64_t kBudgetBytes = 256 << 20;
constexpr int64_t kFewestPairs = 8;
constexpr int64_t kMostPairs = 64;

size_t Capacity(const Picture& picture) {
  const int64_t bytes = ColumnLength(picture.size(), picture.has_colour());
  return 2 * std::clamp(kBudgetBytes / (2 * bytes), kFewestPairs, kMostPairs);
}

}  // namespace

bool FrameSampler::WantsNext() { return frames_++ % stride_ == 0; }

void FrameSampler::Keep(const Picture& picture) {
  const Picture& first = samples_.empty() ? picture : samples_.front();
  const size_t capacity = Capacity(first);
  // A clip that starts in grey keeps the colour of its later frames.
  samples_.push_back(Conform(picture, first.size(), picture.has_colour()));
  if (samples_.size() <= capacity) return;
  for (size_t i = 1; 2 * i < samples_.size(); ++i) samples_[i] = samples_[2 * i];
  samples_.resize(capacity / 2 + 1);
  stride_ *= 2;
}

}  // namespace rankmask
