#include <gmock/gmock.h>
#include <png.h>
#include <turbojpeg.h>

#include <opencv2/imgproc.hpp>

#include "pipeline/codecs/coco_rle.h"
#include "pipeline/codecs/colour.h"
#include "pipeline/codecs/jpeg.h"
#include "pipeline/codecs/packed_bits.h"
#include "pipeline/codecs/png.h"

namespace rankmask {
namespace {

using ::testing::HasSubstr;

// Sizes around the word boundaries, from empty through blobs and noise to full.
std::vector<BitMask> VariedMasks() {
  cv::RNG random(7);
  std::vector<BitMask> masks;
  for (const cv::Size size : {cv::Size(1, 1),
                              {1, 70},
                              {70, 1},
                              {63, 5},
                              {64, 9},
                              {65, 33},
                              {128, 2},
                              {321, 241},
                              {1000, 300}}) {
    cv::Mat noise(size, CV_8UC1);
    random.fill(noise, cv::RNG::UNIFORM, 0, 255);
    for (const int level : {0, 3, 128, 252, 255})
      masks.push_back(BitMask::FromImage(noise < level));
    cv::GaussianBlur(noise, noise, {}, 6);
    masks.push_back(BitMask::FromImage(noise < 127));
  }
  return masks;
}

BitMask MaskOfLengths(cv::Size size, const std::vector<int>& lengths) {
  cv::Mat columns(size.width, size.height, CV_8UC1);
  uint8_t* pixel = columns.data;
  for (size_t i = 0; i < lengths.size(); ++i) pixel = std::fill_n(pixel, lengths[i], i % 2);
  return BitMask::FromImage(columns.t());
}

cv::Mat DecodePng(const std::string& bytes, uint32_t expected_format) {
  png_image png = {};
  png.version = PNG_IMAGE_VERSION;
  EXPECT_TRUE(png_image_begin_read_from_memory(&png, bytes.data(), bytes.size())) << png.message;
  EXPECT_EQ(png.format, expected_format);
  png.format = expected_format == PNG_FORMAT_GRAY ? PNG_FORMAT_GRAY : PNG_FORMAT_BGR;
  cv::Mat image(cv::Size2i(cv::Size_<uint32_t>(png.width, png.height)),
                expected_format == PNG_FORMAT_GRAY ? CV_8UC1 : CV_8UC3);
  png_image_finish_read(&png, nullptr, image.data, 0, nullptr);
  EXPECT_EQ(png.warning_or_error, 0) << png.message;  // A wrong checksum is only a warning.
  return image;
}

cv::Mat DecodeJpeg(const std::string& bytes) {
  const std::unique_ptr<void, decltype(&tjDestroy)> decoder(tjInitDecompress(), tjDestroy);
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  cv::Size size;
  int unused = 0;
  tjDecompressHeader3(decoder.get(), data, bytes.size(), &size.width, &size.height, &unused,
                      &unused);
  cv::Mat bgr(size, CV_8UC3);
  EXPECT_EQ(tjDecompress2(decoder.get(), data, bytes.size(), bgr.data, 0, 0, 0, TJPF_BGR, 0), 0);
  return bgr;
}

double LargestDifference(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_INF);
}

// A smooth colour picture, and the same in video-range YUV by OpenCV's own conversion.
std::pair<cv::Mat, Picture> Gradient() {
  const cv::Size size(160, 120);
  cv::Mat_<cv::Vec3b> bgr(size);
  bgr.forEach([](cv::Vec3b& pixel, const int* at) {
    pixel = cv::Vec3i(2 * at[0], 255 - at[1], at[0] / 2 + at[1]);
  });
  cv::Mat yuv;
  cv::cvtColor(bgr, yuv, cv::COLOR_BGR2YUV_I420);
  const auto chroma = [&](int first_row) {
    return yuv.rowRange(first_row, first_row + size.height / 4).reshape(1, size.height / 2);
  };
  return {bgr, {yuv.rowRange(0, size.height), chroma(size.height), chroma(size.height * 5 / 4)}};
}

// Each string was worked out from the format's definition.
TEST(CocoRle, WritesTheFormatsStrings) {
  EXPECT_EQ(EncodeCocoRle(MaskOfLengths({3, 2}, {6})), "6");
  EXPECT_EQ(EncodeCocoRle(MaskOfLengths({3, 2}, {0, 6})), "06");
  // 16 has the sign bit set, so it needs a second character; 40 is 8 + 32.
  EXPECT_EQ(EncodeCocoRle(MaskOfLengths({8, 7}, {16, 40})), "`0X1");
  // The third length stands alone. The fourth and fifth are 2 - 5 and 20 - 3.
  EXPECT_EQ(EncodeCocoRle(MaskOfLengths({8, 4}, {2, 5, 3, 2, 20})), "253Ma0");
  // 1 - 100 is -4 * 32 + 29.
  EXPECT_EQ(EncodeCocoRle(MaskOfLengths({103, 1}, {1, 100, 1, 1})), "1T31mL");
}

TEST(CocoRle, RunsGoDownTheColumns) {
  const cv::Mat top_row = (cv::Mat_<uint8_t>(3, 2) << 1, 1, 0, 0, 0, 0);
  EXPECT_EQ(EncodeCocoRle(BitMask::FromImage(top_row)), "01200");
}

TEST(CocoRle, RoundTrips) {
  for (const BitMask& mask : VariedMasks()) {
    EXPECT_EQ(DecodeCocoRle(EncodeCocoRle(mask), mask.size()).value(), mask) << mask.size();
  }
}

TEST(CocoRle, TakesEmptyRunsInTheMiddle) {
  EXPECT_EQ(DecodeCocoRle("1203", {3, 2}).status().code(), absl::StatusCode::kInvalidArgument);
  EXPECT_EQ(DecodeCocoRle("1201", {3, 2}).value(), MaskOfLengths({3, 2}, {1, 5}));
}

TEST(CocoRle, RefusesBadInput) {
  for (const char* counts : {"", "5", "7", "O7", "6 ", "`", "oooooooooooooooo0", "\xff"}) {
    EXPECT_FALSE(DecodeCocoRle(counts, {3, 2}).ok()) << counts;
  }
  for (const cv::Size size : {cv::Size(0, 0), {-1, -6}, {100000, 100000}, {8192, 8192}}) {
    EXPECT_THAT(DecodeCocoRle("6", size).status().ToString(), HasSubstr("pixels"));
  }
}

TEST(PackedBits, StartsEachRowInTheHighestBitOfANewByte) {
  BitMask mask(cv::Size(10, 2));
  mask.SetRun(0, 0, 3);
  mask.SetRun(1, 7, 10);
  EXPECT_EQ(PackBits(mask), std::string("\xe0\x00\x01\xc0", 4));
  EXPECT_EQ(UnpackBits(std::string("\xe0\x3f\x01\xff", 4), mask.size()).value(), mask);
  EXPECT_FALSE(UnpackBits("abc", mask.size()).ok());
}

TEST(PackedBits, RoundTrips) {
  for (const BitMask& mask : VariedMasks()) {
    EXPECT_EQ(UnpackBits(PackBits(mask), mask.size()).value(), mask) << mask.size();
  }
}

TEST(Png, MasksReadBackAsEightBitGrey) {
  std::vector<BitMask> masks = VariedMasks();
  // Every run length up to two of deflate's longest copies.
  BitMask& wedge = masks.emplace_back(cv::Size(530, 530));
  for (int y = 0; y < wedge.height(); ++y) wedge.SetRun(y, 0, y);
  masks.emplace_back(cv::Size(8192, 4320));
  for (const BitMask& mask : masks) {
    EXPECT_EQ(LargestDifference(DecodePng(EncodePng(mask), PNG_FORMAT_GRAY), mask.ToImage()), 0);
  }
}

TEST(Png, AQuietMaskIsSmall) { EXPECT_LT(EncodePng(BitMask({1920, 1080})).size(), 2300); }

TEST(Png, PicturesWithStridesReadBackExactly) {
  const auto [bgr, picture] = Gradient();
  const cv::Rect part(3, 5, 77, 41);
  EXPECT_EQ(LargestDifference(DecodePng(*EncodePng(bgr(part)), PNG_FORMAT_RGB), bgr(part)), 0);
  EXPECT_EQ(
      LargestDifference(DecodePng(*EncodePng(picture.y(part)), PNG_FORMAT_GRAY), picture.y(part)),
      0);
}

TEST(Colour, UndoesOpenCvsConversionAtAnySize) {
  const auto [bgr, picture] = Gradient();
  const cv::Rect odd(0, 0, 77, 41);
  EXPECT_LE(LargestDifference(ToBgr(Crop(picture, odd), false), bgr(odd)), 6);
  EXPECT_GT(LargestDifference(ToBgr(picture, true), bgr), 12);
}

TEST(Jpeg, KeepsColoursAndTheSizeOfAnyCrop) {
  const auto [bgr, picture] = Gradient();
  for (const cv::Rect box : {cv::Rect(0, 0, 160, 120),
                             {3, 5, 77, 41},
                             {159, 119, 1, 1},
                             {1, 1, 159, 119},
                             {150, -4, 30, 20}}) {
    const cv::Mat expected = bgr(box & cv::Rect({}, bgr.size()));
    // The clone ends where the crop does, so a sanitizer sees any read past it.
    const Picture crop = Crop(picture, box).Clone();
    for (const std::string& jpeg : {EncodeJpeg(Crop(picture, box), false, 95).value(),
                                    EncodeJpeg(ToFullRange(crop, false), true, 95).value()}) {
      EXPECT_LE(LargestDifference(DecodeJpeg(jpeg), expected), 8) << box;
    }
  }
  EXPECT_FALSE(EncodeJpeg(Crop(picture, {200, 0, 5, 5}), false).ok());
}

TEST(Jpeg, TakesGreyPictures) {
  const Picture grey = Crop({Gradient().second.y, {}, {}}, {1, 1, 33, 17});
  EXPECT_LE(LargestDifference(DecodeJpeg(EncodeJpeg(grey, true).value()), ToBgr(grey, true)), 3);
}

}  // namespace
}  // namespace rankmask
