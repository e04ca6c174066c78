#include "solvers/tiled/scene_monitor.h"

#include <algorithm>
#include <cmath>

namespace rankmask {
namespace {

// How long trouble lasts before the model restarts.
constexpr float kSuddenSeconds = 0.5F;
constexpr float kGradualSeconds = 2;
// A model younger than this has nothing to lose by restarting at once.
constexpr float kYoungSeconds = 0.3F;

// Counts of surveyed tiles.
struct Survey {
  float all = 0;
  float textured = 0;      // In the model, well above its noise.
  float lost = 0;          // Textured, and the frame has another pattern or none.
  float faded = 0;         // Textured, and in the frame flat and even.
  float gained = 0;        // Textured in the frame alone.
  float off_level = 0;     // At another level than the light on the whole frame explains.
  float even = 0;          // At the frame's commonest level.
  float model_colour = 0;  // Not grey.
  float frame_colour = 0;
};

Survey TakeSurvey(const Model& model, const Observation& seen) {
  const Moments& mean = model.moments;
  const Moments& frame = seen.moments;
  const TileLight& light = seen.lighting.whole();
  Survey survey;
  std::array<int, 256> levels{};
  SurveyTiles(model.grid, [&](int column, int row) {
    ++levels[static_cast<size_t>(frame.level(column, row) + kBlackLevel)];
  });
  const float commonest =
      static_cast<float>(std::max_element(levels.begin(), levels.end()) - levels.begin()) -
      kBlackLevel;
  const auto count = [](bool condition) { return condition ? 1.0F : 0.0F; };
  SurveyTiles(model.grid, [&](int column, int row) {
    const int tile = model.grid.Index(column, row);
    const float noise = 2 * model.luma_energy(tile) + 8;
    const float covariance = std::max(frame.covariance(tile), 0.0F);
    const bool textured = mean.contrast(tile) > noise;
    const bool faded = frame.contrast(tile) < 0.5F + std::min(0.05F * mean.contrast(tile), 4.0F);
    const bool even = std::abs(frame.level(tile) - commonest) < 4;
    // A correlation under a half.
    const bool unlike = 4 * covariance * covariance < frame.contrast(tile) * mean.contrast(tile);
    survey.all += 1;
    survey.textured += count(textured);
    survey.lost += count(textured && (unlike || faded));
    survey.faded += count(textured && faded && even);
    survey.gained += count(!textured && unlike && frame.contrast(tile) > 4 * noise);
    survey.off_level +=
        count(std::abs(frame.level(tile) - light.gain[0] * mean.level(tile) - light.offset) > 4);
    survey.even += count(even);
    survey.model_colour += count(mean.colour(tile) > 6);
    survey.frame_colour += count(frame.colour(tile) > 2 + 0.01F * mean.colour(tile));
  });
  return survey;
}

}  // namespace

SceneVerdict SceneMonitor::Judge(const Model& model, const Observation& seen, float foreground,
                                 float elapsed_seconds) {
  const Survey survey = TakeSurvey(model, seen);
  if (survey.textured > 0.1F * survey.all && survey.faded > 0.75F * survey.textured &&
      survey.even > 0.75F * survey.all) {
    return SceneVerdict::kBlank;
  }
  const bool other_pattern = survey.lost >= 0.75F * survey.textured &&
                             survey.lost + survey.gained > 0.3F * survey.all &&
                             survey.off_level > 0.25F * survey.all;
  // An infrared switch can keep every pattern, but it takes the colour away or brings it back.
  const bool other_colour = (survey.model_colour > 0.3F * survey.all &&
                             survey.frame_colour < 0.05F * survey.model_colour) ||
                            (survey.model_colour < 0.02F * survey.all &&
                             survey.frame_colour > 0.6F * survey.all && foreground > 0.3F);
  // A young model may flood only because it has yet to learn the noise.
  const bool flooded = foreground > 0.85F && model.age_seconds > 2;
  if (!other_pattern && !other_colour && !flooded) {
    troubled_seconds_ = 0;
    recent_foreground_ +=
        std::min(elapsed_seconds / 0.4F, 1.0F) * (foreground - recent_foreground_);
    return SceneVerdict::kSame;
  }
  const bool sudden = recent_foreground_ < 0.3F || other_colour;
  const float patience = model.age_seconds < kYoungSeconds ? 0
                         : sudden                          ? kSuddenSeconds
                                                           : kGradualSeconds;
  if (troubled_seconds_ >= patience) return SceneVerdict::kChanged;
  troubled_seconds_ += elapsed_seconds;
  return sudden ? SceneVerdict::kDoubtful : SceneVerdict::kCovered;
}

}  // namespace rankmask
