// Every solver refuses a damaged model and stays as it was, or else takes it and runs safely.

#include <vector>

#include <opencv2/core.hpp>

#include "pipeline/engine.h"

namespace rankmask {
namespace {

// Small, and not a whole number of tiles.
const cv::Size kSize(40, 24);
constexpr int kLearningFrames = 150;

// Noise over a pattern that swings, so that the model has a basis.
Frame NoisyFrame(int index) {
  Frame frame;
  frame.picture = Picture::Allocate(kSize, /*colour=*/true);
  frame.sequence = index + 1;
  frame.seconds = index / 10.0;
  cv::RNG random(index + 1);
  for (cv::Mat* plane : {&frame.picture.y, &frame.picture.u, &frame.picture.v}) {
    random.fill(*plane, cv::RNG::NORMAL, 120, 2);
  }
  for (int x = 0; x < kSize.width; ++x) frame.picture.y.col(x) += 15 * std::sin(x + index / 2.0);
  return frame;
}

std::unique_ptr<Engine> NewEngine(const std::string& method) {
  CameraOptions options;
  options.solver.method = method;
  return Engine::Create(options).value();
}

std::vector<std::string> SoundModels() {
  std::vector<std::string> models;
  for (const std::string& method : SolverNames()) {
    const std::unique_ptr<Engine> engine = NewEngine(method);
    for (int i = 0; i < kLearningFrames; ++i) CV_Assert(engine->Process(NoisyFrame(i)).ok());
    models.push_back(engine->SaveModel());
  }
  return models;
}

// Each four bytes are an edit: three of position, then the new value. A byte left over cuts the
// model at the last position.
std::string Damage(std::string model, std::span<const uint8_t> edits) {
  size_t at = 0;
  for (; edits.size() >= 4 && !model.empty(); edits = edits.subspan(4)) {
    at = (edits[0] | edits[1] << 8 | edits[2] << 16) % model.size();
    model[at] = static_cast<char>(edits[3]);
  }
  if (edits.size() == 1) model.resize(at);
  return model;
}

void Load(const std::string& method, const std::string& sound, const std::string& damaged,
          int frames) {
  const std::unique_ptr<Engine> engine = NewEngine(method);
  CV_Assert(sound.empty() || engine->LoadModel(sound).ok());
  const std::string before = engine->SaveModel();
  if (!engine->LoadModel(damaged).ok()) {
    CV_Assert(engine->SaveModel() == before);
    return;
  }
  engine->Background();
  engine->RankMap();
  for (int i = 0; i < frames; ++i) CV_Assert(engine->Process(NoisyFrame(kLearningFrames + i)).ok());
}

}  // namespace
}  // namespace rankmask

// The first byte picks the solver, and whether the rest is a model or edits to a sound one.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t length) {
  static const std::vector<std::string> kMethods = rankmask::SolverNames();
  static const std::vector<std::string> kModels = rankmask::SoundModels();
  if (length == 0) return 0;
  const size_t method = data[0] / 2 % kMethods.size();
  const std::span rest(data + 1, length - 1);
  // Solving a window takes many frames, and they are slow, so only one input in sixteen goes so
  // far.
  const int frames = length % 16 == 0 ? 40 : 1;
  rankmask::Load(kMethods[method], kModels[method],
                 data[0] % 2 == 0 ? rankmask::Damage(kModels[method], rest)
                                  : std::string(rest.begin(), rest.end()),
                 frames);
  return 0;
}
