#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "pipeline/codecs/png.h"
#include "pipeline/demo_scene.h"
#include "pipeline/image_file.h"
#include "tests/cli/program.h"

namespace rankmask {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

// Columns of 16 pixels, with the given values.
cv::Mat Stripes(const std::vector<uint8_t>& values) {
  return cv::repeat(cv::Mat(values).t(), 16, 1);
}

class Eval : public ::testing::Test {
 protected:
  void WriteImage(const std::string& name, const cv::Mat& image) {
    folder_.Write(name, EncodePng(image).value());
  }

  // Frames 9 to 12 in CDnet's form, of which 10 and 11 are scored, and masks for those two. In
  // columns, each has 3 true positives, 2 false ones (one on shadow), 1 miss and 2 true negatives.
  void WriteCdnetClip(const std::string& name, uint8_t on = 255) {
    for (int number = 9; number <= 12; ++number) {
      WriteImage(fmt::format("clips/{}/input/in{}.png", name, number),
                 cv::Mat::zeros(16, 16, CV_8U));
      WriteImage(fmt::format("clips/{}/groundtruth/gt{:06}.png", name, number),
                 Stripes({255, 255, 255, 0, 50, 255, 0, 50, 85, 85, 85, 85, 170, 170, 170, 170}));
    }
    for (const int number : {10, 11}) {
      WriteImage(fmt::format("masks/{}/bin{:06}.png", name, number),
                 Stripes({on, on, on, on, on, 0, 0, 0, on, 0, on, 0, on, 0, on, 0}));
    }
    folder_.Write(fmt::format("clips/{}/temporalROI.txt", name), "10 11");
  }

  // The demo scene as video.mp4 and labels.mkv. The first two seconds are not scored.
  std::string WriteDemoClip(int label_frames = 70) {
    const cv::Size size(320, 180);
    const DemoScene scene(size);
    std::vector<Picture> labels(label_frames);
    for (int i = 0; i < label_frames; ++i) {
      labels[i].y = i < 20 ? cv::Mat(size, CV_8UC1, 85) : scene.TrueMask(i / 10.0);
    }
    std::filesystem::create_directories(folder_ / "street");
    WriteClip(folder_ / "street/video.mp4", DemoFrames(size, 10, 70), 10);
    WriteClip(folder_ / "street/labels.mkv", labels, 10, {"-c:v", "ffv1"});
    return folder_ / "street";
  }

  Arguments ScoreMasks() const {
    return {"eval", folder_ / "clips", "--masks", folder_ / "masks", "--json"};
  }

  TempFolder folder_;
};

int64_t ScoredPixels(const Json& report) {
  const Json& clip = report["rankmask"]["clips"]["street"];
  return clip["tp"].get<int64_t>() + clip["fp"].get<int64_t>() + clip["fn"].get<int64_t>() +
         clip["tn"].get<int64_t>();
}

TEST_F(Eval, CountsByCdnetsRulesAndAveragesOverClips) {
  WriteCdnetClip("baseline/found");
  WriteCdnetClip("baseline/ones", 1);
  WriteCdnetClip("night/shadows", 127);
  const Json report = JsonFrom(ScoreMasks())["masks"];
  EXPECT_EQ(report["clips"]["baseline/found"], Json({{"tp", 96},
                                                     {"fp", 64},
                                                     {"fn", 32},
                                                     {"tn", 64},
                                                     {"precision", 0.6},
                                                     {"recall", 0.75},
                                                     {"f", 0.666667},
                                                     {"pwc", 37.5}}));
  EXPECT_EQ(report["clips"]["baseline/ones"], report["clips"]["baseline/found"]);
  EXPECT_EQ(report["clips"]["night/shadows"]["f"], 0);
  EXPECT_EQ(report["mean"]["recall"], 0.5);

  // One clip's masks may be named directly.
  const Outcome table = Rankmask({"eval", folder_ / "clips/baseline/found/", "--masks",
                                  folder_ / "masks/baseline/found", "--min-f", "0.7"});
  EXPECT_THAT(table.out, ContainsRegex("\nfound +0.600 +0.750 +0.667 +37.500\n"));
  EXPECT_THAT(table.err, HasSubstr("mean F is 0.6667, below 0.7"));
  EXPECT_EQ(table.exit_code, 1);
}

TEST_F(Eval, ReadsTheScoredRangeAsNotepadSavesIt) {
  WriteCdnetClip("a");
  for (const std::string& text : {std::string("\xef\xbb\xbf 11\t11 \r\n"), std::string("\xff\xfe"
                                                                                       "1\0"
                                                                                       "1\0 \0"
                                                                                       "1\0"
                                                                                       "1\0",
                                                                                       12)}) {
    folder_.Write("clips/a/temporalROI.txt", text);
    EXPECT_EQ(JsonFrom(ScoreMasks())["masks"]["clips"]["a"]["tp"], 48);
  }
}

TEST_F(Eval, NamesWhatDoesNotMatch) {
  ExpectRefusal({"eval", folder_ / "clips"}, "does not exist");
  ExpectRefusal({"eval", folder_.path()}, "holds no labelled clip");
  WriteCdnetClip("a");
  ExpectRefusal({"eval", folder_ / "clips/a", folder_ / "clips"}, "two clips are named a");
  for (const auto& [range, cause] : {std::pair("9 11", "holds no mask for frame 9"),
                                     {"20 30", "no frame has scored labels"},
                                     {"ten", "temporalROI.txt must hold"}}) {
    folder_.Write("clips/a/temporalROI.txt", range);
    ExpectRefusal(ScoreMasks(), cause);
  }
  WriteCdnetClip("a");
  WriteImage("masks/a/bin000011.png", Stripes({0, 0}));
  ExpectRefusal(ScoreMasks(), "is 2x16, but its labels are 16x16");
  std::filesystem::remove_all(folder_ / "clips/a/groundtruth");
  ExpectRefusal(ScoreMasks(), "groundtruth");
  ExpectRefusal({"eval", WriteDemoClip(60)}, "the labels end after 60 frames");
  ExpectRefusal({"eval", WriteDemoClip(71)}, "the video ends before its labels");
}

TEST_F(Eval, ScoresTheProductAsItsWrittenMasksScore) {
  const std::string clip = WriteDemoClip();
  const std::string setting = "--set=solver.sensitivity=0.6";
  const Json report = JsonFrom({"eval", clip, "--peers", "KNN,mog2", setting, "--json"});
  EXPECT_GT(report["rankmask"]["mean"]["f"], 0.8);
  EXPECT_GT(report["mog2"]["mean"]["f"], 0.2);
  EXPECT_GT(report["knn"]["mean"]["f"], 0.2);
  EXPECT_NE(report["knn"], report["mog2"]);

  JsonFrom({"run", clip + "/video.mp4", "--masks", folder_ / "masks", setting});
  EXPECT_EQ(JsonFrom({"eval", clip, "--masks", folder_ / "masks", "--json"})["masks"],
            report["rankmask"]);
}

TEST_F(Eval, ThinsAndScalesAClip) {
  const std::string clip = WriteDemoClip();
  const Json report = JsonFrom({"eval", clip, "--every", "5", "--scale", "2", "--json"});
  EXPECT_EQ(ScoredPixels(report), 10 * 640 * 360);
  EXPECT_GT(report["rankmask"]["mean"]["recall"], 0.5);
}

TEST_F(Eval, TakesAVideoWithAFewLabelledFrames) {
  const std::string clip = WriteDemoClip();
  std::filesystem::remove(clip + "/labels.mkv");
  ExpectRefusal({"eval", clip}, "labels.mkv");
  WriteImage("street/truth61.png", DemoScene({320, 180}).TrueMask(6));
  const Json report = JsonFrom({"eval", clip, "--json"});
  EXPECT_EQ(ScoredPixels(report), 320 * 180);
  EXPECT_GT(report["rankmask"]["mean"]["f"], 0.8);
}

TEST_F(Eval, PicturesTheErrors) {
  const Arguments arguments = {"eval",          WriteDemoClip(),  "--peers",
                               "mog2",          "--json",         "--errors",
                               folder_ / "out", "--error-videos", folder_ / "out"};
  JsonFrom(arguments);
  // 50 scored frames make seven stretches of eight.
  EXPECT_EQ(ReadImage(folder_ / "out/street.png")->size(), cv::Size(3 * 320, 7 * 180));
  EXPECT_EQ(JsonFrom({"run", folder_ / "out/street.mp4"})["frames"], 50);
  ExpectRefusal(arguments, "--overwrite");
}

}  // namespace
}  // namespace rankmask
