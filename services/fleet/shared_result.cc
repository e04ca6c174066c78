#include "services/fleet/shared_result.h"

#include "pipeline/codecs/coco_rle.h"
#include "pipeline/codecs/jpeg.h"
#include "pipeline/codecs/packed_bits.h"
#include "pipeline/codecs/png.h"

namespace rankmask {

const EncodedMask& SharedResult::ExactMask(MaskForm form) const {
  return masks_[static_cast<size_t>(form)].Get([&]() -> EncodedMask {
    if (form == MaskForm::kCocoRle) return {form, EncodeCocoRle(result_->mask)};
    if (form == MaskForm::kPackedBits) return {form, PackBits(result_->mask)};
    return {form, EncodePng(result_->mask)};
  });
}

const EncodedMask& SharedResult::Mask(MaskForm form) const {
  const EncodedMask* smallest = &ExactMask(form);
  for (const MaskForm other : {MaskForm::kPackedBits, MaskForm::kCocoRle}) {
    if (smallest->bytes.size() <= kMaskBudgetBytes) break;
    if (ExactMask(other).bytes.size() < smallest->bytes.size()) smallest = &ExactMask(other);
  }
  return *smallest;
}

const std::string& SharedResult::FrameJpeg() const {
  const Frame& frame = result_->frame;
  return frame_.Get([&] { return JpegWithin(frame.picture, frame.full_range, kFrameBudgetBytes); });
}

const std::vector<std::string>& SharedResult::CropJpegs() const {
  return crops_.Get([&] {
    const Frame& frame = result_->frame;
    std::vector<std::string> crops;
    size_t bytes_left = kCropsBudgetBytes;
    // Boxes overlap, so their pixels can outnumber the frame's many times over.
    int pixels_left = 2 * frame.picture.size().area();
    for (const Component& piece : result_->Boxes()) {
      pixels_left -= piece.box.area();
      if (pixels_left < 0 || crops.size() == kMaxCrops) break;
      std::string crop = JpegWithin(Crop(frame.picture, piece.box), frame.full_range, bytes_left);
      if (crop.empty()) break;
      bytes_left -= crop.size();
      crops.push_back(std::move(crop));
    }
    return crops;
  });
}

std::string JpegWithin(const Picture& picture, bool full_range, size_t max_bytes) {
  for (const int quality : {kDefaultJpegQuality, 50, 20, 4}) {
    absl::StatusOr<std::string> jpeg = EncodeJpeg(picture, full_range, quality);
    if (!jpeg.ok()) break;
    if (jpeg->size() <= max_bytes) return *std::move(jpeg);
  }
  return picture.has_colour() ? JpegWithin({picture.y, {}, {}}, full_range, max_bytes) : "";
}

}  // namespace rankmask
