#pragma once

#include "solvers/tiled/observation.h"

namespace rankmask {

enum class SceneVerdict : uint8_t {
  kSame,
  kBlank,     // The frame shows nothing, as after a decoding fault.
  kCovered,   // Something has grown to fill the view. It is an object, but nothing can be learned.
  kDoubtful,  // All has changed at once. It may be a flash.
  kChanged,   // The model no longer describes the scene.
};

// Judges whether frames still show the scene that the model describes.
class SceneMonitor {
 public:
  void Reset() { *this = {}; }
  // `foreground` is the share of the frame that the model fails to explain.
  SceneVerdict Judge(const Model& model, const Observation& seen, float foreground,
                     float elapsed_seconds);

 private:
  float recent_foreground_ = 0;  // Until the trouble began.
  float troubled_seconds_ = 0;
};

}  // namespace rankmask
