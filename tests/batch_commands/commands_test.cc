#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <regex>

#include <opencv2/imgproc.hpp>

#include "pipeline/codecs/png.h"
#include "pipeline/image_file.h"
#include "services/cli/batch/batch_args.h"
#include "services/cli/batch/npy.h"
#include "tests/batch/planted.h"
#include "tests/support/clips.h"

namespace rankmask {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class BatchCommands : public testing::Test {
 protected:
  static constexpr int kFrames = 20;

  BatchCommands() {
    cv::Mat coarse(6, 8, CV_8UC1);
    cv::RNG(1).fill(coarse, cv::RNG::UNIFORM, 60, 140);
    cv::resize(coarse, scene_, {97, 61}, 0, 0, cv::INTER_CUBIC);
    for (int number = 1; number <= kFrames; ++number) {
      Save(fmt::format("clip/input/in{}.png", number), scene_.clone().setTo(230, Truth(number)));
      Save(fmt::format("clip/groundtruth/gt{}.png", number), Truth(number));
    }
  }

  cv::Mat Truth(int number) const {
    cv::Mat mask = cv::Mat::zeros(scene_.size(), CV_8UC1);
    mask(cv::Rect(4 * number, 20, 14, 20)) = 255;
    return mask;
  }
  void Save(const std::string& name, const cv::Mat& image) {
    folder_.Write(name, *EncodePng(image));
  }
  cv::Mat Load(const std::string& name) const { return ReadImage(folder_ / name).value().y; }
  Matrix LoadMatrix(const std::string& name) const {
    return ReadNpy(folder_ / name, [](Index, Index) { return absl::OkStatus(); }).value();
  }
  void SaveArray(const std::string& fields, const std::string& data) {
    folder_.Write("x.npy", std::string("\x93NUMPY\x01\x00\x76\x00", 10) +
                               fmt::format("{{{:<115}}}\n", fields) + data);
  }

  // What the command printed, or its error.
  template <typename Args>
  static std::string Output(absl::Status (*command)(const Args&), const Args& args) {
    testing::internal::CaptureStdout();
    const absl::Status status = command(args);
    const std::string printed = testing::internal::GetCapturedStdout();
    return status.ok() ? printed : status.ToString();
  }
  std::string Decompose() const { return Output(DecomposeCommand, decompose_); }

  TempFolder folder_;
  cv::Mat scene_;
  DecomposeArgs decompose_{folder_ / "clip/input", folder_ / "out", "", {}};
};

TEST_F(BatchCommands, DecomposeWritesBackgroundsForegroundsAndMasks) {
  const json summary = json::parse(Decompose());
  EXPECT_EQ(summary["rank"], 1);
  EXPECT_GT(summary["iterations"], 1);
  EXPECT_GT(summary["seconds"], 0);
  EXPECT_LE(summary["relative_error"], 1e-3);
  EXPECT_LT(summary["rmse"], 0.2);
  EXPECT_LE(cv::norm(Load("out/background/bg000007.png"), scene_, cv::NORM_INF), 2);
  EXPECT_GT(Overlap(Load("out/foreground/fg000007.png") > 20, Truth(7)), 0.99);
  EXPECT_GT(Overlap(Load("out/masks/bin000020.png"), Truth(20)), 0.9);
  EXPECT_THAT(Decompose(), HasSubstr("--overwrite"));
}

TEST_F(BatchCommands, DecomposeKeepsTheSourcesNumbersInARangeAtASize) {
  decompose_.solver = " IALM";
  decompose_.batch.range = {3, 16, 4};
  decompose_.batch.size = "49X31";
  decompose_.batch.colour = true;
  EXPECT_EQ(json::parse(Decompose())["frames"], 4);
  EXPECT_EQ(Load("out/masks/bin000015.png").size(), cv::Size(49, 31));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out/masks/bin000004.png"));
}

TEST_F(BatchCommands, EachRemedyForABigClipMakesItFit) {
  decompose_.batch.max_memory_mb = 1;
  decompose_.batch.overwrite = true;
  const std::string refusal = Decompose();
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out"));
  std::smatch remedy;
  ASSERT_TRUE(std::regex_search(refusal, remedy,
                                std::regex(R"(--size (\w+), or --every (\d+), or --last (\d+))")))
      << refusal;
  std::vector<DecomposeArgs> retries(3, decompose_);
  retries[0].batch.size = remedy[1];
  retries[1].batch.range.every = std::stoi(remedy[2]);
  retries[2].batch.range.last = std::stoi(remedy[3]);
  for (const DecomposeArgs& retry : retries) {
    EXPECT_THAT(Output(DecomposeCommand, retry), HasSubstr("\"rank\""));
  }
}

TEST_F(BatchCommands, DecomposeNamesTheBadArgument) {
  decompose_.batch.size = "big";
  EXPECT_THAT(Decompose(), HasSubstr("--size is big"));
  decompose_.batch.range.first = 30;
  EXPECT_THAT(Decompose(), HasSubstr("the source has 20 frames"));
  decompose_.batch.surrogate = "l7";
  EXPECT_THAT(Decompose(), HasSubstr("surrogate is l7"));
  decompose_.batch.assignments = {"tolerence=0.1"};
  EXPECT_THAT(Decompose(), HasSubstr("the nearest is tolerance"));
}

TEST_F(BatchCommands, DecomposeCompletesAMatrix) {
  std::mt19937 random(1);
  const Matrix truth = PlantLowRank(60, 80, 2, random);
  Matrix x = truth;
  for (int hole = 0; hole < 800; ++hole) x(static_cast<Index>(random() % x.size())) = NAN;
  x(5, 6) = truth(5, 6) + 9;
  ASSERT_TRUE(WriteNpy(folder_ / "x.NPY", x, false).ok());
  decompose_.source = folder_ / "x.NPY";
  EXPECT_EQ(json::parse(Decompose())["rank"], 2);
  EXPECT_LT(RelativeError(LoadMatrix("out/L.npy"), truth), 1e-5);
  EXPECT_NEAR(LoadMatrix("out/S.npy")(5, 6), 9, 1e-5);
}

TEST_F(BatchCommands, ArraysLoadInAnyOrderAndBadOnesAreNamed) {
  const std::string data("\0\1\0\2\0\3\0\4\0\5\xff\xfa", 12);
  SaveArray("'descr': '>i2', 'fortran_order': False, 'shape': (2, 3)", data);
  EXPECT_EQ(LoadMatrix("x.npy"), (Matrix{{1, 2, 3}, {4, 5, -6}}));

  decompose_.source = folder_ / "x.npy";
  SaveArray("'descr': '<f8', 'fortran_order': False, 'shape': (99999999999, 99999999999)", data);
  EXPECT_THAT(Decompose(), HasSubstr("cut short"));
  SaveArray("'descr': '|u1', 'fortran_order': False, 'shape': (2, 3, 2)", data);
  EXPECT_THAT(Decompose(), HasSubstr("shape (2,3,2)"));
  SaveArray("'descr': '<c8', 'fortran_order': False, 'shape': (1, 1)", data);
  EXPECT_THAT(Decompose(), HasSubstr("real numbers"));
  folder_.Write("x.npy", "1,2\n3,4\n");
  EXPECT_THAT(Decompose(), HasSubstr("not a NumPy array"));
}

TEST_F(BatchCommands, BackgroundPicturesTheSceneAndNamesTheDamagedFrame) {
  Save("clip/input/in9.png", scene_ + 100);
  BackgroundArgs args;
  args.source = decompose_.source;
  args.out = folder_ / "new/scene.png";
  args.range.first = 3;
  EXPECT_EQ(json::parse(Output(BackgroundCommand, args))["set_aside"], json({9}));
  EXPECT_LE(cv::norm(Load("new/scene.png"), scene_, cv::NORM_INF), 1);
  EXPECT_THAT(Output(BackgroundCommand, args), HasSubstr("--overwrite"));
}

TEST_F(BatchCommands, CompareScoresBothKindsOfLabelsAndDrawsASheet) {
  std::vector<Picture> frames;
  for (int number = 1; number <= kFrames; ++number) {
    frames.push_back(
        {Load(fmt::format("clip/input/in{}.png", number))(cv::Rect(0, 0, 96, 60)).clone(), {}, {}});
  }
  Save("flower/truth000008.png", Truth(8)(cv::Rect(0, 0, 96, 60)));
  WriteClip(folder_ / "flower/video.mp4", frames, 25);
  CompareArgs args{{folder_.path(), folder_ / "flower/video.mp4"},
                   {"nncrpca", "ncrpca:scad", "gosus"},
                   folder_ / "sheet.png",
                   true,
                   {}};
  std::istringstream lines(Output(CompareCommand, args));
  std::vector<json> rows;
  for (std::string line; std::getline(lines, line);) rows.push_back(json::parse(line));
  ASSERT_EQ(rows.size(), 9);
  for (const int row : {0, 1, 3, 4}) EXPECT_GT(rows[row]["f"], 0.9) << rows[row];
  EXPECT_FALSE(rows[6].contains("f"));
  EXPECT_EQ(Load("sheet.png").cols, 4 * 242);

  args.json = false;
  args.batch.overwrite = true;
  EXPECT_THAT(Output(CompareCommand, args),
              testing::ContainsRegex("flower +seconds +iterations +rank +rel. error +RMSE +F\n"));
  args.clips.push_back(folder_ / "absent.mp4");
  EXPECT_THAT(Output(CompareCommand, args), HasSubstr("absent.mp4"));
}

}  // namespace
}  // namespace rankmask
