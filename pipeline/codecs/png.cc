#include "pipeline/codecs/png.h"

#include <png.h>

#include "pipeline/codecs/colour.h"

namespace rankmask {

absl::StatusOr<std::string> EncodePng(const cv::Mat& image) {
  CV_Assert(image.type() == CV_8UC1 || image.type() == CV_8UC3);
  png_image png = {};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.cols;
  png.height = image.rows;
  png.format = image.channels() == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_BGR;
  png.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(length, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &length, 0, image.data,
                                static_cast<png_int_32>(image.step[0]), nullptr) == 0) {
    return absl::InternalError(std::string("cannot make a PNG: ") + png.message);
  }
  bytes.resize(length);
  return bytes;
}

absl::StatusOr<std::string> EncodePng(const Picture& picture) {
  return EncodePng(picture.has_colour() ? ToBgr(picture, /*full_range=*/true) : picture.y);
}

}  // namespace rankmask
