// The many ways in which one scene can arrive: codecs, containers, depths, turns and damage.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "pipeline/engine.h"
#include "pipeline/gst/elements.h"
#include "pipeline/recording.h"
#include "tests/support/clips.h"

namespace rankmask {
namespace {

using testing::HasSubstr;

constexpr int kFps = 10;
constexpr int kFrames = 80;
const cv::Size kSize(192, 128);

cv::Mat BoxMask(double seconds) {
  cv::Mat mask = cv::Mat::zeros(kSize, CV_8UC1);
  const int x = 8 + 2 * cvRound(std::abs(std::fmod(seconds * 30, 144) - 72));
  mask(cv::Rect(x, 64, 24, 40)) = 255;
  return mask;
}

// A red box goes to and fro over a still, textured scene, from the first frame on.
std::vector<Picture> BoxFrames() {
  Picture scene = Picture::Allocate(kSize, true);
  cv::Mat coarse(16, 24, CV_8UC1);
  cv::RNG(7).fill(coarse, cv::RNG::UNIFORM, 120, 210);
  cv::resize(coarse, scene.y, kSize, 0, 0, cv::INTER_CUBIC);
  scene.u = 140;
  scene.v = 120;
  std::vector<Picture> frames;
  for (int i = 0; i < kFrames; ++i) {
    Picture& frame = frames.emplace_back(scene.Clone());
    const cv::Rect box = cv::boundingRect(BoxMask(1.0 * i / kFps));
    const cv::Rect chroma(box.tl() / 2, box.br() / 2);
    frame.y(box) = 70;
    frame.u(chroma) = 90;
    frame.v(chroma) = 230;
  }
  return frames;
}

class Arrival : public testing::Test {
 protected:
  // Encodes the scene with ffmpeg's options, given as words with spaces between.
  std::string Encode(const std::string& name, const std::string& options) const {
    WriteClip(folder_ / name, BoxFrames(), kFps, Words("-threads 1 " + options));
    return folder_ / name;
  }

  std::string Remux(const std::string& from, const std::string& name,
                    const std::string& options) const {
    Arguments arguments = Words(options);
    arguments.insert(arguments.begin(), {"-i", from});
    arguments.push_back(folder_ / name);
    Ffmpeg(arguments);
    return folder_ / name;
  }

  static Arguments Words(const std::string& text) {
    std::istringstream words(text);
    return {std::istream_iterator<std::string>(words), {}};
  }

  void Run(const std::string& source, const SourceOptions& options = {}) {
    results_.clear();
    const auto reader = RecordingReader::Open(source, options);
    ASSERT_TRUE(reader.ok()) << reader.status();
    const auto engine = Engine::Create({}).value();
    while (std::optional<Frame> frame = (*reader)->Next()) {
      results_.push_back(engine->Process(*std::move(frame)).value());
    }
    EXPECT_TRUE((*reader)->status().ok()) << (*reader)->status();
    info_ = (*reader)->info();
  }

  // Nearly every mask from `from_seconds` on must match the box. `turn` moves the truth as the
  // clip moved the picture.
  void ExpectFound(double from_seconds = 5, const std::function<void(cv::Mat&)>& turn = {}) const {
    ASSERT_FALSE(results_.empty());
    int checked = 0;
    int found = 0;
    for (const ResultPtr& result : results_) {
      const double seconds = result->frame.seconds - results_.front()->frame.seconds;
      if (seconds < from_seconds) continue;
      cv::Mat truth = BoxMask(seconds);
      if (turn) turn(truth);
      cv::resize(truth, truth, result->mask.size(), 0, 0, cv::INTER_NEAREST);
      ++checked;
      found += static_cast<int>(Overlap(truth, result->mask.ToImage()) >= 0.7);
    }
    EXPECT_GE(checked, 5);
    EXPECT_GE(found, 0.95 * checked);
  }

  static constexpr const char* kH264 = "-c:v libx264 -preset veryfast -crf 18 -g 20 ";
  static constexpr const char* kH265 =
      "-c:v libx265 -preset ultrafast -x265-params "
      "log-level=none:keyint=10:min-keyint=10:bframes=0:open-gop=0:repeat-headers=1:pools=none ";

  TempFolder folder_;
  std::vector<ResultPtr> results_;
  SourceInfo info_;
};

struct Format {
  const char* label;
  const char* file;
  std::string options;
  bool full_range = false;
};

void PrintTo(const Format& format, std::ostream* out) { *out << format.label; }

class EveryFormat : public Arrival, public testing::WithParamInterface<Format> {
 public:
  static std::vector<Format> All() {
    const std::string h264 = kH264;
    return {
        {"H264", "a.mp4", h264},
        {"AwkwardName", "Café ! identity #2 (50%).MP4", h264},
        {"AudioFirst", "a.mp4", "-f lavfi -i sine=d=8 -map 1 -map 0 -c:a aac " + h264},
        {"AudioFirstInTs", "a.ts", "-f lavfi -i sine=d=8 -map 1 -map 0 -c:a aac " + h264},
        {"TwoVideoTracks", "a.mkv", "-map 0 -map 0 -s:v:1 64x48 " + h264},
        {"TenBit", "a.mp4", h264 + "-pix_fmt yuv420p10le"},
        {"FullChroma", "a.mkv", h264 + "-pix_fmt yuv444p"},
        {"FullRange", "a.mp4", h264 + "-pix_fmt yuvj420p", true},
        {"H265", "a.mp4", kH265},
        {"H265InTs", "a.ts", kH265},
        {"Mjpeg", "a.avi", "-c:v mjpeg -q:v 3 -pix_fmt yuvj422p", true},
        {"Vp9", "a.webm", "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 300k"},
        {"Av1", "a.mp4", "-c:v libaom-av1 -usage realtime -cpu-used 8 -crf 20"},
        {"Av1InMatroska", "a.mkv", "-c:v libaom-av1 -usage realtime -cpu-used 8 -crf 20"},
        {"Mpeg4", "a.avi", "-c:v mpeg4 -q:v 2"},
        {"Raw", "a.y4m", ""},
        {"Grey16", "a.mkv", "-vf format=gray16le,lut=y=7800+val/256 -c:v ffv1", true},
    };
  }
};

TEST_P(EveryFormat, GivesEveryFrameAndFindsTheBox) {
  Run(Encode(GetParam().file, GetParam().options));
  ASSERT_EQ(results_.size(), kFrames);
  EXPECT_EQ(results_.back()->mask.size(), kSize);
  EXPECT_EQ(results_.back()->frame.sequence, kFrames);
  EXPECT_EQ(results_.back()->frame.full_range, GetParam().full_range);
  EXPECT_FALSE(info_.fps_assumed);
  ExpectFound();
}

INSTANTIATE_TEST_SUITE_P(Arrival, EveryFormat, testing::ValuesIn(EveryFormat::All()),
                         testing::PrintToStringParamName());

TEST_F(Arrival, OddGreyFramesAreNotSheared) {
  Run(Encode("a.mkv", "-s 193x129 -c:v ffv1 -pix_fmt gray"));
  EXPECT_EQ(results_.at(0)->mask.size(), cv::Size(193, 129));
  ExpectFound();
}

TEST_F(Arrival, LosslessGreyKeepsEveryValue) {
  cv::Mat values(31, 33, CV_8UC1);
  cv::RNG(1).fill(values, cv::RNG::UNIFORM, 0, 256);
  WriteClip(folder_ / "labels.mkv", {{values, {}, {}}}, kFps, {"-c:v", "ffv1"});
  const Frame frame = RecordingReader::Open(folder_ / "labels.mkv").value()->Next().value();
  EXPECT_EQ(cv::norm(frame.picture.y, values), 0);
}

TEST_F(Arrival, RotationIsAppliedAsAPlayerWould) {
  const std::string plain = Encode("a.mp4", kH264);
  for (const int degrees : {90, 180, 270}) {
    const std::string turned =
        Remux(plain, "turned.mp4", fmt::format("-c copy -metadata:s:v rotate={}", degrees));
    const std::string played = Remux(turned, "played.y4m", "-frames:v 1");
    const Frame expected = RecordingReader::Open(played).value()->Next().value();
    Run(turned);
    ASSERT_EQ(results_.at(0)->mask.size(), degrees == 180 ? kSize : cv::Size(128, 192));
    EXPECT_EQ(cv::norm(results_[0]->frame.picture.y, expected.picture.y), 0) << degrees;
    EXPECT_EQ(cv::norm(results_[0]->frame.picture.v, expected.picture.v), 0) << degrees;
  }
}

TEST_F(Arrival, InterlacedVideoLeavesNoComb) {
  for (const std::string order : {"tff", "bff"}) {
    Run(Encode("a.ts", kH264 + ("-flags +ilme+ildct -vf interlace=scan=" + order)));
    ASSERT_EQ(results_.size(), kFrames / 2);
    ExpectFound();
    const cv::Mat rows = results_.back()->mask.ToImage().rowRange(68, 100);
    EXPECT_LT(cv::countNonZero(rows.rowRange(0, 31) ^ rows.rowRange(1, 32)), 20) << order;
    const cv::Mat luma = results_.back()->frame.picture.y.rowRange(68, 100);
    EXPECT_LT(cv::norm(luma.rowRange(0, 31), luma.rowRange(1, 32), cv::NORM_INF), 40) << order;
  }
}

TEST_F(Arrival, VariableRateKeepsEachTimestamp) {
  Run(Encode("a.mkv", kH264 + std::string("-vf select='lt(t,4)+not(mod(n,5))' -fps_mode vfr")));
  ASSERT_EQ(results_.size(), 48);
  for (int i = 0; i < 48; ++i) {
    EXPECT_NEAR(results_[i]->frame.seconds, i < 40 ? 0.1 * i : 4 + 0.5 * (i - 40), 1e-3);
  }
  ExpectFound();
}

TEST_F(Arrival, WithoutTimestampsARateIsAssumedAndReported) {
  for (const std::string container : {"mpjpeg", "mjpeg"}) {
    const std::string clip = Encode("a.mjpg", "-q:v 3 -f " + container);
    Run(clip);
    ASSERT_EQ(results_.size(), kFrames) << container;
    EXPECT_TRUE(info_.fps_assumed) << container;
    EXPECT_EQ(info_.fps, 25);
    SourceOptions options;
    options.assumed_fps = kFps;
    Run(clip, options);
    ExpectFound();
  }
}

TEST_F(Arrival, ThermalImagesAreReadInNumericOrderAndMappedSteadily) {
  Encode("%d.png", "-vf format=gray16le,lut=y=7800+val/256 -pix_fmt gray16be");
  SourceOptions options;
  options.assumed_fps = kFps;
  Run(folder_.path(), options);
  ASSERT_EQ(results_.size(), kFrames);
  ExpectFound();
  const auto top = [&](int index) { return results_[index]->frame.picture.y.rowRange(0, 50); };
  EXPECT_EQ(cv::norm(top(0), top(kFrames - 1)), 0);
}

TEST_F(Arrival, ANewSizeRestartsTheModelAndSaysSo) {
  Encode("a.h264", kH264 + std::string("-frames:v 48"));
  Encode("b.h264", kH264 + std::string("-s 288x160"));
  Run(folder_.Write("both.h264", folder_.Read("a.h264") + folder_.Read("b.h264")));
  ASSERT_EQ(results_.size(), 48 + kFrames);
  const Result& first = *results_[48];
  EXPECT_EQ(results_[47]->mask.size(), kSize);
  EXPECT_EQ(first.mask.size(), cv::Size(288, 160));
  EXPECT_NE(first.epoch, results_[47]->epoch);
  EXPECT_EQ(first.state, CameraState::kLearning);
  EXPECT_EQ(first.reason, "the frame size changed to 288x160");
  EXPECT_EQ(first.events.at(0).kind, EventKind::kSceneChanged);
  ExpectFound(4.8 + 5);
}

TEST_F(Arrival, FramesAfterALostKeyframeAreDegradedAndNotLearned) {
  Run(Remux(Encode("a.mp4", kH265), "lost.mkv", "-c copy -bsf:v noise=drop='eq(n,50)'"));
  ASSERT_EQ(results_.size(), kFrames - 1);
  for (const ResultPtr& result : results_) {
    const double seconds = result->frame.seconds;
    EXPECT_EQ(result->state == CameraState::kDegraded, seconds > 5 && seconds < 5.95) << seconds;
    EXPECT_EQ(result->epoch, 1);
  }
  ExpectFound(7);
}

TEST_F(Arrival, DamageNeitherCrashesNorHangs) {
  const std::string clean = Encode("a.mp4", kH264);
  Run(Remux(clean, "damaged.h264", "-c copy -bsf:v h264_mp4toannexb,noise=amount=1000"));
  EXPECT_GT(results_.size(), kFrames / 2);
}

TEST_F(Arrival, AFileCutShortGivesTheFramesThatAreThere) {
  for (const std::string name : {"a.mkv", "a.mp4", "a.ts", "a.avi"}) {
    Encode(name, "-c:v libx264 -preset ultrafast -g 1 -movflags +faststart");
    const std::string whole = folder_.Read(name);
    Run(folder_.Write("cut-" + name, whole.substr(0, whole.size() * 9 / 10)));
    EXPECT_NEAR(static_cast<double>(results_.size()), 0.9 * kFrames, 3) << name;
  }
}

TEST_F(Arrival, WhatIsNotVideoIsRefusedByName) {
  Ffmpeg({"-f", "lavfi", "-i", "sine=d=0.2", folder_ / "sound.mp4"});
  folder_.Write("notes.mp4", "These are my notes on the yard camera.\n");
  folder_.Write("empty.mp4", "");
  for (const auto& [name, problem] : {std::pair("sound.mp4", "not a video: it has no video track"),
                                      {"notes.mp4", "not a video"},
                                      {"empty.mp4", "not a video: the file is empty"},
                                      {"missing.mp4", "no such file"}}) {
    EXPECT_THAT(RecordingReader::Open(folder_ / name).status().ToString(),
                HasSubstr(folder_ / name + ": " + problem));
  }
  EXPECT_THAT(RecordingReader::Open("/dev/video-that-is-not-there").status().ToString(),
              HasSubstr("No such file"));
}

TEST_F(Arrival, HugeFramesAreRefused) {
  const std::string wide = Encode("a.mkv", "-s 8200x16 -frames:v 1 -c:v ffv1");
  EXPECT_THAT(RecordingReader::Open(wide).status().ToString(), HasSubstr("8200x16 is too large"));
}

TEST_F(Arrival, ASettingPicksTheDecoder) {
  const std::string clip = Encode("a.mp4", kH264 + std::string("-profile:v baseline"));
  SourceOptions options;
  options.decoder = "openh264dec";
  Run(clip, options);
  ExpectFound();
  for (const auto& [decoder, problem] : {std::pair("vp9dec", "does not decode video/x-h264"),
                                         {"filesink", "does not decode video/x-h264"},
                                         {"decodebin", "does not decode video/x-h264"},
                                         {"nosuchdec", "is not installed"}}) {
    options.decoder = decoder;
    EXPECT_THAT(RecordingReader::Open(clip, options).status().ToString(), HasSubstr(problem));
  }
}

TEST_F(Arrival, ContainersWhoseReadersNeverEndAreRefused) {
  for (const char* name : {"a.gif", "a.nut"}) {
    EXPECT_THAT(RecordingReader::Open(Encode(name, "-frames:v 3")).status().ToString(),
                HasSubstr("unsupported container"));
  }
}

TEST_F(Arrival, AMissingDecoderNamesItsPackage) {
  const std::string clip = Encode("a.mkv", "-frames:v 1 -c:v ffv1");
  InitGStreamer();
  const GstHandle<GstPluginFeature> decoder(
      gst_registry_lookup_feature(gst_registry_get(), "avdec_ffv1"));
  gst_registry_remove_feature(gst_registry_get(), decoder.get());
  const absl::Status status = RecordingReader::Open(clip).status();
  gst_registry_add_feature(gst_registry_get(), decoder.get());
  EXPECT_THAT(status.ToString(), HasSubstr("video/x-ffv; install gstreamer1.0-libav"));
}

}  // namespace
}  // namespace rankmask
