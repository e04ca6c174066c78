#include "pipeline/codecs/jpeg.h"

#include <turbojpeg.h>

#include <array>
#include <memory>

#include <opencv2/core.hpp>

#include "pipeline/codecs/colour.h"

namespace rankmask {

absl::StatusOr<std::string> EncodeJpeg(const Picture& picture, bool full_range, int quality) {
  const cv::Size size = picture.size();
  if (size.empty()) return absl::InvalidArgumentError("cannot make a JPEG of an empty picture");
  Picture source = ToFullRange(picture, full_range);
  // Beside subsampled chroma, TurboJPEG reads the luma as if both of its sides were even.
  if (source.has_colour() && (size.width % 2 != 0 || size.height % 2 != 0)) {
    cv::Mat padded;
    cv::copyMakeBorder(source.y, padded, 0, size.height % 2, 0, size.width % 2,
                       cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
    source.y = padded;
  }
  std::array<const uint8_t*, 3> planes = {source.y.data, source.u.data, source.v.data};
  const std::array strides = {static_cast<int>(source.y.step[0]),
                              static_cast<int>(source.u.step[0]),
                              static_cast<int>(source.v.step[0])};

  const std::unique_ptr<void, decltype(&tjDestroy)> compressor(tjInitCompress(), tjDestroy);
  uint8_t* bytes = nullptr;
  unsigned long length = 0;
  const int outcome = tjCompressFromYUVPlanes(
      compressor.get(), planes.data(), size.width, strides.data(), size.height,
      source.has_colour() ? TJSAMP_420 : TJSAMP_GRAY, &bytes, &length, quality, 0);
  const std::unique_ptr<uint8_t, decltype(&tjFree)> owned(bytes, tjFree);
  if (outcome != 0) {
    return absl::InternalError(std::string("cannot make a JPEG: ") +
                               tjGetErrorStr2(compressor.get()));
  }
  return std::string(reinterpret_cast<const char*>(bytes), length);
}

Picture Crop(const Picture& picture, cv::Rect box) {
  box &= cv::Rect({}, picture.size());
  if (box.empty()) return {};
  if (!picture.has_colour()) return {picture.y(box), {}, {}};
  const cv::Rect chroma(cv::Point(box.x / 2, box.y / 2), ChromaSize(box.size()));
  return {picture.y(box), picture.u(chroma), picture.v(chroma)};
}

}  // namespace rankmask
