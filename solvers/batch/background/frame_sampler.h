#pragma once

#include <cstdint>
#include <vector>

#include "solvers/picture.h"

namespace rankmask {

// Keeps evenly spaced frames of a recording of unknown length, in bounded memory. When it is full,
// it drops every second frame and from then on takes half as many.
class FrameSampler {
 public:
  // Counts the next frame. If this returns true, give that frame to Keep.
  bool WantsNext();
  // Copies the picture, at the size of the first.
  void Keep(const Picture& picture);

  const std::vector<Picture>& samples() const { return samples_; }
  std::vector<Picture> TakeSamples() { return std::move(samples_); }
  // A sample's place in the recording, from 1.
  int64_t FrameNumber(size_t sample) const { return static_cast<int64_t>(sample) * stride_ + 1; }
  int64_t frames() const { return frames_; }

 private:
  std::vector<Picture> samples_;
  int64_t stride_ = 1;
  int64_t frames_ = 0;
};

}  // namespace rankmask
