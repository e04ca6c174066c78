#include "pipeline/image_file.h"

#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "pipeline/recording.h"
#include "pipeline/sources/depth_mapper.h"
#include "tests/support/clips.h"

namespace rankmask {
namespace {

using testing::HasSubstr;

// The five values of CDnet's labels, at an odd size.
cv::Mat Labels() {
  constexpr std::array<uint8_t, 5> kValues = {0, 50, 85, 170, 255};
  cv::Mat labels(7, 13, CV_8UC1);
  for (int i = 0; i < 7 * 13; ++i) labels.at<uint8_t>(i) = kValues[i * i / 3 % kValues.size()];
  return labels;
}

TEST(ImageFile, GreyValuesArriveUnchanged) {
  const TempFolder folder;
  const Arguments palette = {"-vf",
                             "split[a][b];[a]palettegen=reserve_transparent=0[p];[b][p]paletteuse"};
  for (const auto& [name, options] :
       std::vector<std::pair<std::string, Arguments>>{{"grey.png", {}},
                                                      {"grey.bmp", {}},
                                                      {"grey.tif", {}},
                                                      {"grey.pgm", {}},
                                                      {"palette.png", palette},
                                                      {"palette.bmp", palette},
                                                      {"rgb.png", {"-pix_fmt", "rgb24"}},
                                                      {"rgb.bmp", {"-pix_fmt", "bgr24"}},
                                                      {"rgb.ppm", {}},
                                                      {"alpha.png", {"-pix_fmt", "ya8"}},
                                                      {"deep.png", {"-pix_fmt", "gray16be"}},
                                                      {"deep.tif", {"-pix_fmt", "gray16le"}},
                                                      {"deep.pgm", {"-pix_fmt", "gray16be"}},
                                                      {"deep-rgb.png", {"-pix_fmt", "rgb48be"}}}) {
    WriteClip(folder / name, {{Labels(), {}, {}}}, 1, options);
    const absl::StatusOr<Picture> picture = ReadImage(folder / name);
    ASSERT_TRUE(picture.ok()) << picture.status();
    EXPECT_EQ(cv::norm(picture->y, Labels()), 0) << name;
  }
}

TEST(ImageFile, SixteenBitsKeepTheirByteOrder) {
  const TempFolder folder;
  const std::string raw = folder.Write("raw", "\x01\x02\x03\x04\x05\x06");
  for (const std::string name : {"a.png", "a.tif", "a.pgm"}) {
    Ffmpeg({"-f", "rawvideo", "-pix_fmt", "gray16be", "-s", "3x1", "-i", raw, folder / name});
    const cv::Mat_<uint16_t> deep = ReadImageAtFullDepth(folder / name).value().y;
    EXPECT_THAT(std::vector<int>(deep.begin(), deep.end()),
                testing::ElementsAre(0x0102, 0x0304, 0x0506))
        << name;
  }
}

TEST(ImageFile, ColourIsFullRangeYuv) {
  const TempFolder folder;
  for (const std::string name : {"red.png", "red.jpg", "red.bmp", "red.tiff"}) {
    Ffmpeg(
        {"-f", "lavfi", "-i", "color=red:s=34x18,format=rgb24", "-frames:v", "1", folder / name});
    const Picture red = ReadImage(folder / name).value();
    EXPECT_NEAR(cv::mean(red.y)[0], 76, 2) << name;
    EXPECT_NEAR(cv::mean(red.u)[0], 85, 2) << name;
    EXPECT_NEAR(cv::mean(red.v)[0], 255, 2) << name;
    EXPECT_EQ(red.u.size(), cv::Size(17, 9));
  }
}

TEST(ImageFile, HugeImagesAreRefusedByTheirHeader) {
  const TempFolder folder;
  EXPECT_THAT(
      ReadImage(folder.Write("a.pgm", "P5\n30000 30000\n255\n0123456789")).status().ToString(),
      HasSubstr("30000x30000 is too large"));
}

TEST(ImageFolder, ListsTheSeriesInNumericOrderWithoutStrays) {
  const TempFolder folder;
  for (const char* name : {"in10.JPG", "in9.jpg", "IN011.png", "in100.jpeg", "Thumbs.db", "ROI.bmp",
                           "._in9.jpg", "in3.txt", "thumb1.jpg", "in4.png/inside"}) {
    folder.Write(name, "");
  }
  EXPECT_THAT(ListImages(folder.path()).value(),
              testing::ElementsAre(folder / "in9.jpg", folder / "in10.JPG", folder / "IN011.png",
                                   folder / "in100.jpeg"));
  EXPECT_THAT(ListImages(folder / "in4.png").status().ToString(), HasSubstr("no numbered"));
}

TEST(ImageFolder, ADamagedImageEndsTheRecordingByName) {
  const TempFolder folder;
  WriteClip(folder / "%d.png", DemoFrames({64, 36}, 10, 3), 10, {});
  folder.Write("3.png", folder.Read("3.png").substr(0, 200));
  const auto reader = RecordingReader::Open(folder.path()).value();
  EXPECT_EQ(reader->info().frame_estimate, 3);
  EXPECT_TRUE(reader->Next() && reader->Next());
  EXPECT_FALSE(reader->Next());
  EXPECT_THAT(reader->status().ToString(), HasSubstr("3.png: the image is damaged"));
}

TEST(DepthMapper, HoldsItsWindowUntilTheSceneLeavesIt) {
  cv::Mat scene(40, 40, CV_16UC1);
  cv::RNG(1).fill(scene, cv::RNG::UNIFORM, 8000, 8100);
  DepthMapper mapper;
  const cv::Mat first = mapper.Map(scene);
  cv::Mat visited = scene.clone();
  visited.rowRange(0, 8) = 30000;
  for (int i = 0; i < 50; ++i) {
    ASSERT_EQ(cv::norm(mapper.Map(visited).rowRange(8, 40), first.rowRange(8, 40)), 0);
  }
  const cv::Mat drifted = scene + 500;
  for (int i = 0; i < 20; ++i) mapper.Map(drifted);
  EXPECT_LE(cv::norm(mapper.Map(drifted), first, cv::NORM_INF), 1);
}

}  // namespace
}  // namespace rankmask
