#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "pipeline/result.h"

namespace rankmask {

enum class MaskForm : uint8_t { kCocoRle, kPackedBits, kPng };

struct EncodedMask {
  MaskForm form = MaskForm::kCocoRle;
  std::string bytes;
};

// Each form has its own share of gRPC's default limit of 4 MiB, so that one encoding serves every
// subscriber, whatever else it asks for. The packed bits of a 4096x2160 mask take 1080 KiB.
inline constexpr size_t kMaskBudgetBytes = 1100 << 10;
inline constexpr size_t kFrameBudgetBytes = 1750 << 10;
inline constexpr size_t kCropsBudgetBytes = 1024 << 10;
inline constexpr size_t kMaxCrops = 256;

// A result and its encodings. Each is made once, by the first thread that asks for it.
class SharedResult {
 public:
  explicit SharedResult(ResultPtr result) : result_(std::move(result)) {}

  const Result& result() const { return *result_; }
  // In a smaller form if that one is over budget. Only a mask past 4K can be over it in every form.
  const EncodedMask& Mask(MaskForm form) const;
  // Empty if no quality fits the budget.
  const std::string& FrameJpeg() const;
  // For the first of Result::Boxes, as many as fit the budget.
  const std::vector<std::string>& CropJpegs() const;

 private:
  template <typename Value>
  class Lazy {
   public:
    template <typename Make>
    const Value& Get(Make make) {
      std::call_once(made_, [&] { value_ = make(); });
      return value_;
    }

   private:
    std::once_flag made_;
    Value value_;
  };

  const EncodedMask& ExactMask(MaskForm form) const;

  ResultPtr result_;
  mutable std::array<Lazy<EncodedMask>, 3> masks_;
  mutable Lazy<std::string> frame_;
  mutable Lazy<std::vector<std::string>> crops_;
};

using SharedResultPtr = std::shared_ptr<const SharedResult>;

// Lowers the quality, and then drops the colour, until the picture fits. Empty if it never does.
std::string JpegWithin(const Picture& picture, bool full_range, size_t max_bytes);

}  // namespace rankmask
