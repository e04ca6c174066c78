// The mask decoders take any bytes, and what they accept survives every encoder.

#include <zlib.h>

#include "pipeline/codecs/coco_rle.h"
#include "pipeline/codecs/packed_bits.h"
#include "pipeline/codecs/png.h"

namespace rankmask {
namespace {

void CheckPng(const BitMask& mask) {
  constexpr size_t kBeforeData = 41;  // The signature, IHDR, and IDAT's length and name.
  const std::string png = EncodePng(mask);
  cv::Mat rows(mask.height(), mask.width() + 1, CV_8UC1);
  uLongf length = rows.total();
  CV_Assert(uncompress(rows.data, &length, reinterpret_cast<const Bytef*>(&png[kBeforeData]),
                       png.size() - kBeforeData) == Z_OK);
  CV_Assert(length == rows.total() && BitMask::FromImage(rows.colRange(1, rows.cols)) == mask);
}

void CheckRoundTrips(const absl::StatusOr<BitMask>& mask) {
  if (!mask.ok()) return;
  CV_Assert(DecodeCocoRle(EncodeCocoRle(*mask), mask->size()).value() == *mask);
  CV_Assert(UnpackBits(PackBits(*mask), mask->size()).value() == *mask);
  CheckPng(*mask);
}

}  // namespace
}  // namespace rankmask

// Two bytes of width and one of height, each signed, then the mask.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t length) {
  if (length < 3) return 0;
  const cv::Size size(static_cast<int16_t>(data[0] | data[1] << 8), static_cast<int8_t>(data[2]));
  const std::string_view bytes(reinterpret_cast<const char*>(data) + 3, length - 3);
  rankmask::CheckRoundTrips(rankmask::DecodeCocoRle(bytes, size));
  rankmask::CheckRoundTrips(rankmask::UnpackBits(bytes, size));
  return 0;
}
