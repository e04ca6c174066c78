#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/mask/bit_mask.h"
#include "solvers/options.h"
#include "solvers/picture.h"

namespace rankmask {

class WorkerPool;

// Frames may be this long on a side, and hold this many pixels (8K video).
inline constexpr int kMaxFrameSide = 8192;
inline constexpr int kMaxFramePixels = 8192 * 4320;

enum class ModelState : uint8_t {
  kLearning,  // The model is young; masks come, but may be rough.
  kTracking,
  // This frame is blank, or has changed all at once. Its mask is empty, and it is not learned.
  kDegraded,
};

struct StepSummary {
  ModelState state = ModelState::kLearning;
  bool scene_changed = false;  // The model restarted by itself on this frame.
  double foreground_ratio = 0;
  double mean_rank = 0;
  int windows = 0;            // Windows solved during this step.
  int window_iterations = 0;  // Low-rank and sparse alternations, summed over those windows.
};

// An online background subtractor for frames of one size. One thread uses it at a time.
class Solver {
 public:
  virtual ~Solver() = default;

  // Writes the frame's foreground into `mask`, resizing it, and learns from the frame. `seconds`
  // is the frame's timestamp: only differences count, and a jump either way is harmless. The
  // solver keeps no reference to the frame.
  virtual StepSummary Step(const Picture& frame, double seconds, BitMask& mask) = 0;

  // Forgets the scene.
  virtual void Reset() = 0;
  // A frozen model gives masks and learns nothing.
  virtual void Freeze(bool frozen) = 0;
  // Needs valid options for which CanRetune holds.
  virtual void Retune(const SolverOptions& options) = 0;

  // Starts from a picture of the empty scene, at the solver's size.
  virtual void SetBackground(const Picture& background) = 0;
  virtual Picture Background() const = 0;
  // CV_8UC1, with the rank of each tile. A solver without tiles gives one cell.
  virtual cv::Mat RankMap() const = 0;

  // The learned model as bytes, with the solver's own layout version in them. Empty if there is
  // nothing to keep yet.
  virtual std::string SaveModel() const = 0;
  // Takes any bytes safely, and on failure leaves the solver as it was. FailedPrecondition: they
  // are for another size or method. Unimplemented: a newer layout. DataLoss: damaged.
  virtual absl::Status LoadModel(std::string_view bytes) = 0;
};

std::vector<std::string> SolverNames();

// `pool` may be null, and otherwise outlives the solver. Masks do not depend on it.
absl::StatusOr<std::unique_ptr<Solver>> MakeSolver(const SolverOptions& options, cv::Size size,
                                                   WorkerPool* pool = nullptr);

}  // namespace rankmask
