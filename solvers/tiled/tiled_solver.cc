#include "solvers/tiled/tiled_solver.h"

#include "solvers/frame_timer.h"
#include "solvers/mask/morphology.h"
#include "solvers/status_macros.h"
#include "solvers/tiled/aligner.h"
#include "solvers/tiled/model_codec.h"
#include "solvers/tiled/outliner.h"
#include "solvers/tiled/scene_monitor.h"
#include "solvers/tiled/scorer.h"
#include "solvers/tiled/updater.h"
#include "solvers/worker_pool.h"

namespace rankmask {
namespace {

constexpr float kLearningSeconds = 2;

// What a row of tiles adds to a step's summary.
struct RowTally {
  WindowTally learning;
  int ranks = 0;
  int pixels = 0;
};

class TiledSolver final : public Solver {
 public:
  TiledSolver(const SolverOptions& options, cv::Size size, WorkerPool* pool)
      : pool_(pool),
        grid_(size),
        model_(size, options.max_rank),
        seen_(grid_),
        aligner_(grid_),
        structure_(grid_),
        outliner_(grid_),
        updater_(grid_, options),
        tallies_(grid_.rows),
        objects_(grid_.cells),
        grown_(grid_.cells),
        unshifted_(size) {
    TiledSolver::Retune(options);
  }

  StepSummary Step(const Picture& frame, double seconds, BitMask& mask) override {
    const float elapsed = timer_.Tick(seconds);
    if (!started_) Start(frame);
    if (!frozen_ && aligner_.HasDrifted()) Start(BackgroundAsSeenIn(frame));
    Detect(frame, elapsed);

    const float foreground =
        static_cast<float>(objects_.Count()) / static_cast<float>(grid_.cells.area());
    const SceneVerdict scene = monitor_.Judge(model_, seen_, foreground, elapsed);
    // A frozen model cannot restart, and its user should see that it no longer fits.
    if (scene == SceneVerdict::kBlank || (!frozen_ && scene > SceneVerdict::kCovered)) {
      mask.Reset(grid_.pixels);
      return Withhold(scene, frame);
    }
    const bool learn = !frozen_ && scene == SceneVerdict::kSame;
    if (learn) {
      model_.age_seconds += elapsed;
      updater_.Advance(model_, elapsed);
    }
    if (learn) updater_.FindGhosts(model_, seen_, objects_, pool_);
    Dilate(objects_, grown_);
    outliner_.FindRims(objects_);
    ForEachRow([&](int row) {
      seen_.masked.ReadRow(objects_, row);
      seen_.hidden.ReadRow(grown_, row);
      outliner_.TraceRow(model_, seen_, row);
      tallies_[row].learning = learn ? updater_.UpdateRow(row, seen_, model_) : WindowTally{};
    });
    WriteMask(mask);
    return Summary(mask);
  }

  void Reset() override {
    started_ = false;
    timer_ = {};
  }
  void Freeze(bool frozen) override { frozen_ = frozen; }

  void Retune(const SolverOptions& options) override {
    scorer_.SetSensitivity(options.sensitivity);
    updater_.Retune(options);
    structure_.SetSmallestObject(options.smallest_object_percent);
    ignored_ = FillPolygons(options.ignore, grid_.cells);
    for (int row = 0; row < grid_.rows; ++row) {
      seen_.ignored.ReadRow(ignored_, row);
      for (int column = 0; column < grid_.columns; ++column) {
        seen_.ignored(column, row) |=
            CellsOutside(cv::Point(column, row) * kTileSide, grid_.pixels);
      }
    }
  }

  void SetBackground(const Picture& background) override { Start(background); }
  Picture Background() const override { return model_.ToPicture(); }

  cv::Mat RankMap() const override {
    cv::Mat ranks(grid_.rows, grid_.columns, CV_8UC1);
    for (int tile = 0; tile < grid_.tiles(); ++tile) {
      ranks.data[tile] = static_cast<uint8_t>(model_.spectra[tile].rank);
    }
    return ranks;
  }

  std::string SaveModel() const override { return started_ ? EncodeModel(model_) : ""; }

  absl::Status LoadModel(std::string_view bytes) override {
    ASSIGN_OR_RETURN(model_, DecodeModel(bytes, grid_.pixels, model_.max_rank));
    Begin();
    return absl::OkStatus();
  }

 private:
  void ForEachRow(absl::FunctionRef<void(int)> body) { ParallelFor(pool_, grid_.rows, body); }

  // The first picture is the first guess. What it has wrong shows as ghosts, which are absorbed.
  void Start(const Picture& picture) {
    model_.age_seconds = 0;
    ForEachRow([&](int row) { model_.StartRow(picture, row); });
    Begin();
  }

  // Drops all that was known beside the model.
  void Begin() {
    started_ = true;
    seen_.Reset();
    aligner_.Reset();
    updater_.Reset();
    monitor_.Reset();
  }

  // Align, light, fit, score, structure: leaves the frame's objects in objects_.
  void Detect(const Picture& frame, float elapsed) {
    seen_.frame = &frame;
    seen_.shift = aligner_.Align(model_, frame, seen_.hidden, elapsed);
    ForEachRow([&](int row) { seen_.MeasureRow(model_, row); });
    Lighting& lighting = seen_.lighting;
    lighting.FitWholeFrame(model_, seen_.moments, seen_.masked);
    ForEachRow([&](int row) { lighting.VoteRow(model_, seen_.moments, seen_.masked, row); });
    lighting.Spread(pool_);
    ForEachRow([&](int row) {
      lighting.FinishRow(model_, seen_.moments, row);
      scorer_.ScoreRow(model_, row, seen_, structure_);
    });
    ForEachRow([&](int row) { structure_.Smooth(row); });
    ForEachRow([&](int row) { structure_.Threshold(row, model_.flutter); });
    structure_.FindObjects(ignored_, objects_);
  }

  // For a frame that gets no mask.
  StepSummary Withhold(SceneVerdict scene, const Picture& frame) {
    if (scene != SceneVerdict::kChanged) return {.state = ModelState::kDegraded};
    // A camera that is still turning restarts the model again and again. That is one change.
    const bool news = model_.age_seconds >= kLearningSeconds;
    Start(frame);
    return {.state = ModelState::kLearning, .scene_changed = news};
  }

  // The model's background, moved to where the camera now points.
  Picture BackgroundAsSeenIn(const Picture& frame) const {
    const Picture background = model_.ToPicture();
    Picture moved = frame.Clone();
    const auto paste = [](const cv::Mat& from, cv::Point shift, cv::Mat& to) {
      const cv::Rect shared = cv::Rect(shift, to.size()) & cv::Rect({}, to.size());
      if (!shared.empty()) from(shared - shift).copyTo(to(shared));
    };
    paste(background.y, seen_.shift, moved.y);
    paste(background.u, seen_.shift / 2, moved.u);
    paste(background.v, seen_.shift / 2, moved.v);
    return moved;
  }

  void WriteMask(BitMask& mask) {
    const bool shifted = seen_.shift != cv::Point();
    if (mask.size() != grid_.pixels) mask.Reset(grid_.pixels);
    ForEachRow([&](int row) {
      tallies_[row].pixels = outliner_.SmoothRow(row, shifted ? unshifted_ : mask);
      tallies_[row].ranks = model_.RanksInRow(row);
    });
    if (shifted) Translate(unshifted_, seen_.shift, mask);
  }

  StepSummary Summary(const BitMask& mask) const {
    StepSummary summary;
    if (model_.age_seconds >= kLearningSeconds) summary.state = ModelState::kTracking;
    int ranks = 0;
    int64_t pixels = 0;
    for (const RowTally& tally : tallies_) {
      summary.windows += tally.learning.windows;
      summary.window_iterations += tally.learning.rounds;
      ranks += tally.ranks;
      pixels += tally.pixels;
    }
    if (seen_.shift != cv::Point()) pixels = mask.Count();  // Some have left the frame.
    summary.mean_rank = static_cast<double>(ranks) / grid_.tiles();
    summary.foreground_ratio = static_cast<double>(pixels) / grid_.pixels.area();
    return summary;
  }

  WorkerPool* pool_;
  Grid grid_;
  Model model_;
  Observation seen_;
  FrameTimer timer_;
  Aligner aligner_;
  Scorer scorer_;
  Structure structure_;
  SceneMonitor monitor_;
  Outliner outliner_;
  Updater updater_;
  std::vector<RowTally> tallies_;
  // Masks of cells.
  BitMask ignored_;
  BitMask objects_;
  BitMask grown_;
  BitMask unshifted_;  // Of pixels.
  bool started_ = false;
  bool frozen_ = false;
};

}  // namespace

std::unique_ptr<Solver> MakeTiledSolver(const SolverOptions& options, cv::Size size,
                                        WorkerPool* pool) {
  return std::make_unique<TiledSolver>(options, size, pool);
}

}  // namespace rankmask
