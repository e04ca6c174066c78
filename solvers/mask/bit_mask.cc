#include "solvers/mask/bit_mask.h"

#include <algorithm>

#include "solvers/kernels/plane.h"

namespace rankmask {

BitMask BitMask::FromImage(const cv::Mat& image) {
  BitMask mask(image.size());
  for (int y = 0; y < image.rows; ++y) {
    const uint8_t* pixels = image.ptr(y);
    uint64_t* row = mask.Row(y);
    for (int x = 0; x < image.cols; ++x) {
      row[x / kWordBits] |= static_cast<uint64_t>(pixels[x] != 0) << (x % kWordBits);
    }
  }
  return mask;
}

void BitMask::Reset(cv::Size size) {
  size_ = size;
  words_per_row_ = (size.width + kWordBits - 1) / kWordBits;
  words_.assign(static_cast<size_t>(words_per_row_) * size.height, 0);
}

void BitMask::SetRun(int y, int begin, int end) {
  if (begin >= end) return;
  uint64_t* row = Row(y);
  ForEachWordOfRun(begin, end, [row](int word, uint64_t bits) { row[word] |= bits; });
}

void BitMask::ClearRun(int y, int begin, int end) {
  if (begin >= end) return;
  uint64_t* row = Row(y);
  ForEachWordOfRun(begin, end, [row](int word, uint64_t bits) { row[word] &= ~bits; });
}

void BitMask::ClearPadding() {
  for (int y = 0; y < size_.height; ++y) Row(y)[words_per_row_ - 1] &= last_word();
}

int64_t BitMask::Count() const { return CountBits(words_.data(), static_cast<int>(words_.size())); }

cv::Mat BitMask::ToImage() const {
  cv::Mat image(size_, CV_8UC1, cv::Scalar(0));
  for (int y = 0; y < size_.height; ++y) {
    uint8_t* pixels = image.ptr(y);
    ForEachRun(y, [&](int begin, int end) { std::fill(pixels + begin, pixels + end, 255); });
  }
  return image;
}

}  // namespace rankmask
