// Trouble in the scene, from pictures through a real codec to masks and events. Each clip is 20 s
// of the yard at 10 fps, and is judged from 5 s on under default settings.

#include <gtest/gtest.h>

#include <functional>

#include "pipeline/engine.h"
#include "pipeline/recording.h"
#include "tests/solvers/yard.h"
#include "tests/support/clips.h"

namespace rankmask {
namespace {

const cv::Size kSize(320, 240);
constexpr int kFps = 10;

struct Scene {
  using Effect = std::function<void(Canvas&, double seconds)>;

  std::string name;
  Effect before = {};  // Acts on the yard, behind the box.
  Effect after = {};   // Acts on the whole picture.
  double noise = 1;
  Arguments encoding = H264Arguments();
  std::function<cv::Rect(double)> box = [](double seconds) { return Walker(kSize, seconds); };
};

void PrintTo(const Scene& scene, std::ostream* out) { *out << scene.name; }

class Clip {
 public:
  explicit Clip(Scene scene) : scene_(std::move(scene)) {
    const Canvas yard = Yard(kSize);
    cv::RNG random(5);
    std::vector<Picture> frames;
    for (int i = 0; i < 20 * kFps; ++i) {
      const double seconds = static_cast<double>(i) / kFps;
      Canvas canvas = yard.Clone();
      if (scene_.before) scene_.before(canvas, seconds);
      canvas.Paint(scene_.box(seconds));
      if (scene_.after) scene_.after(canvas, seconds);
      frames.push_back(canvas.Shoot(random, scene_.noise));
    }
    WriteClip(File(), frames, kFps, scene_.encoding);
  }

  void Play(const std::string& key = "", const std::string& value = "") {
    CameraOptions options;
    if (!key.empty()) {
      ASSERT_TRUE(ApplySetting(CameraSettings(), key, value, options).ok());
    }
    const auto engine = Engine::Create(options).value();
    const auto reader = RecordingReader::Open(File()).value();
    results_.clear();
    while (std::optional<Frame> frame = reader->Next()) {
      results_.push_back(engine->Process(*std::move(frame)).value());
    }
    ASSERT_EQ(results_.size(), 20 * kFps);
  }

  // The share of frames, from that second on, whose whole mask matches the box.
  double Found(int from = 5) const {
    int found = 0;
    for (int i = from * kFps; i < 20 * kFps; ++i) {
      found += Match(results_[i]->mask, scene_.box(static_cast<double>(i) / kFps)) >= 0.7 ? 1 : 0;
    }
    return found / static_cast<double>((20 - from) * kFps);
  }

  int Events(EventKind kind) const {
    int count = 0;
    for (const ResultPtr& result : results_) {
      for (const Event& event : result->events) count += event.kind == kind ? 1 : 0;
    }
    return count;
  }

  // The most foreground pixels that any frame from that second on has in the area.
  int MostForeground(int from, cv::Rect area = {{}, kSize}) const {
    int most = 0;
    for (int i = from * kFps; i < 20 * kFps; ++i) {
      most = std::max(most, cv::countNonZero(results_[i]->mask.ToImage()(area)));
    }
    return most;
  }

  const Result& At(int second) const { return *results_[second * kFps]; }

 private:
  std::string File() const { return folder_ / "clip.mp4"; }

  Scene scene_;
  TempFolder folder_;
  std::vector<ResultPtr> results_;
};

void Move(Canvas& canvas, cv::Point2d shift) {
  for (cv::Mat* plane : {&canvas.y, &canvas.u, &canvas.v}) {
    const cv::Point2d by = plane == &canvas.y ? shift : shift / 2;
    cv::warpAffine(plane->clone(), *plane, cv::Matx23d(1, 0, by.x, 0, 1, by.y), plane->size(),
                   cv::INTER_LINEAR, cv::BORDER_REFLECT);
  }
}

void Shadow(Canvas& canvas, double seconds) {
  cv::Mat shaded = canvas.y.colRange(0, 1 + static_cast<int>(seconds * 15));
  shaded = 16 + 0.6 * (shaded - 16);
}

void Rain(Canvas& canvas, double seconds) {
  cv::RNG random(1 + static_cast<uint64_t>(seconds * 1e6));
  for (int drop = 0; drop < 160; ++drop) {
    canvas.y({random.uniform(0, kSize.width - 3), random.uniform(0, kSize.height - 3), 3, 3}) = 235;
  }
}

void Sway(Canvas& canvas, double seconds) {
  for (int y = 0; y < kSize.height; ++y) {
    const cv::Mat row = canvas.y.row(y).clone();
    const auto lean = static_cast<float>(3 * std::sin(5 * seconds + y / 9.0));
    cv::Mat leaves = canvas.y.row(y).colRange(0, 120);
    cv::getRectSubPix(row, leaves.size(), {59.5F + lean, 0}, leaves);
  }
}

std::vector<Scene> Troubles() {
  return {
      {"Clean"},
      {.name = "H265",
       .encoding = {"-c:v", "libx265", "-preset", "ultrafast", "-x265-params", "log-level=none"}},
      {.name = "Exposure",
       .after = [](Canvas& c, double seconds) { c.y += 50 * std::sin(seconds); }},
      {"Shadow", Shadow},
      {"Rain", Rain},
      {"Sway", Sway},
      {"Shake",
       [](Canvas& c, double seconds) {
         Move(c, {3 * std::sin(9 * seconds), 3 * std::cos(7 * seconds)});
       }},
      {.name = "Dark", .before = [](Canvas& c, double) { c.y = 0.3 * c.y - 5; }, .noise = 12},
      {.name = "Pulse",
       .noise = 7,
       .encoding = {"-c:v", "libx264", "-g", "20", "-bf", "0", "-b:v", "60k", "-maxrate", "60k",
                    "-bufsize", "60k"}},
  };
}

class Trouble : public testing::TestWithParam<Scene> {};

TEST_P(Trouble, TheBoxIsFound) {
  Clip clip(GetParam());
  clip.Play();
  EXPECT_GE(clip.Found(), 0.95);
  EXPECT_GE(clip.Events(EventKind::kMotionStarted), 1);
  EXPECT_EQ(clip.Events(EventKind::kSceneChanged), 0);
}

TEST_P(Trouble, WithoutTheBoxThereIsNoEvent) {
  Scene scene = GetParam();
  scene.box = [](double) { return cv::Rect(); };
  Clip clip(scene);
  clip.Play();
  EXPECT_EQ(clip.Events(EventKind::kMotionStarted), 0);
  EXPECT_EQ(clip.Events(EventKind::kSceneChanged), 0);
}

INSTANTIATE_TEST_SUITE_P(Scenes, Trouble, testing::ValuesIn(Troubles()),
                         testing::PrintToStringParamName());

TEST(Scenes, AnInfraredSwitchIsOneSceneChange) {
  // Some cameras keep the pattern of light and dark, and some do not.
  for (const bool negative : {false, true}) {
    Clip clip({.name = "Infrared", .after = [negative](Canvas& canvas, double seconds) {
                 if (seconds < 10) return;
                 canvas.u = canvas.v = cv::Mat(canvas.u.size(), CV_32F, cv::Scalar(128));
                 canvas.y(Walker(kSize, seconds)) = 30;
                 if (negative) canvas.y = 255 - canvas.y;
               }});
    clip.Play();
    EXPECT_EQ(clip.Events(EventKind::kSceneChanged), 1);
    EXPECT_NE(clip.At(9).epoch, clip.At(13).epoch);
    EXPECT_LT(clip.MostForeground(5), 3 * Walker(kSize, 0).area());
    EXPECT_GE(clip.Found(13), 0.95);
  }
}

TEST(Scenes, AnIgnoredClockStaysOutOfTheMask) {
  const cv::Rect clock(0, 0, 160, 40);
  Clip clip({.name = "Clock", .after = [](Canvas& canvas, double seconds) {
               const std::string time = std::to_string(static_cast<int>(seconds / 3) * 1111111);
               cv::putText(canvas.y, time, {6, 30}, cv::FONT_HERSHEY_SIMPLEX, 0.9, 250, 5);
             }});
  clip.Play();
  EXPECT_GT(clip.MostForeground(5, clock), 0);
  clip.Play("solver.ignore", "0,0 0.5,0 0.5,0.17 0,0.17");
  EXPECT_EQ(clip.MostForeground(0, clock), 0);
  EXPECT_GE(clip.Found(), 0.95);
}

TEST(Scenes, AStoppedBoxStaysForTheHoldTime) {
  Clip clip({.name = "Stop",
             .box = [](double seconds) { return Walker(kSize, std::min(seconds, 8.0) / 3); }});
  clip.Play();
  EXPECT_GE(clip.Found(), 0.95);
  clip.Play("solver.hold_seconds", "3");
  EXPECT_GT(clip.At(9).mask.Count(), 0);
  EXPECT_EQ(clip.MostForeground(13), 0);
}

TEST(Scenes, AGhostClearsWithinThreeSeconds) {
  Clip clip({.name = "Ghost", .box = [](double seconds) {
               return Walker(kSize, std::clamp(seconds - 8, 0.0, 6.0));
             }});
  clip.Play();
  EXPECT_EQ(clip.MostForeground(11, Walker(kSize, 0)), 0);
  EXPECT_GE(clip.Found(11), 0.95);
}

}  // namespace
}  // namespace rankmask
