#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <opencv2/core/mat.hpp>

namespace rankmask {

// A binary image, one bit a pixel. Pixel x of a row is bit x % 64 of word x / 64, and the bits
// past the width are always zero.
class BitMask {
 public:
  static constexpr int kWordBits = 64;

  BitMask() = default;
  explicit BitMask(cv::Size size) { Reset(size); }
  // Sets the pixels of a CV_8UC1 image that are not zero.
  static BitMask FromImage(const cv::Mat& image);

  // Clears the mask and gives it this size. Allocates only to grow.
  void Reset(cv::Size size);

  cv::Size size() const { return size_; }
  int width() const { return size_.width; }
  int height() const { return size_.height; }
  int words_per_row() const { return words_per_row_; }
  // The bits of a row's last word that are pixels.
  uint64_t last_word() const { return ~uint64_t{0} >> (words_per_row_ * kWordBits - width()); }
  std::span<uint64_t> words() { return words_; }
  std::span<const uint64_t> words() const { return words_; }
  uint64_t* Row(int y) { return words_.data() + static_cast<ptrdiff_t>(y) * words_per_row_; }
  const uint64_t* Row(int y) const {
    return words_.data() + static_cast<ptrdiff_t>(y) * words_per_row_;
  }

  bool Get(int x, int y) const { return ((Row(y)[x / kWordBits] >> (x % kWordBits)) & 1) != 0; }
  // Sets or clears pixels [begin, end) of row y.
  void SetRun(int y, int begin, int end);
  void ClearRun(int y, int begin, int end);
  // Zeroes the bits past the width, for code that writes whole words.
  void ClearPadding();

  int64_t Count() const;
  // A CV_8UC1 image of 0 and 255.
  cv::Mat ToImage() const;

  // Calls visit(begin, end) for each run of set pixels of row y, from left to right.
  template <typename Visit>
  void ForEachRun(int y, Visit visit) const {
    const uint64_t* row = Row(y);
    // The pixels that differ from the one on their left. `before` is the pixel left of the word.
    const auto edges_of = [row](int word, uint64_t before) {
      return row[word] ^ (row[word] << 1 | before);
    };
    for (int word = 0; word < words_per_row_; ++word) {
      for (uint64_t edges = edges_of(word, 0); edges != 0; edges &= edges - 1) {
        const int begin = word * kWordBits + __builtin_ctzll(edges);
        for (edges &= edges - 1; edges == 0; edges = edges_of(word, 1)) {
          if (++word == words_per_row_) return visit(begin, size_.width);
        }
        visit(begin, word * kWordBits + __builtin_ctzll(edges));
      }
    }
  }

  bool operator==(const BitMask& other) const = default;

 private:
  cv::Size size_;
  int words_per_row_ = 0;
  std::vector<uint64_t> words_;
};

// Calls visit(index, bits) for the words of a row that hold pixels [begin, end), which is not
// empty.
template <typename Visit>
void ForEachWordOfRun(int begin, int end, Visit visit) {
  constexpr unsigned kBits = BitMask::kWordBits;
  constexpr uint64_t kAll = ~uint64_t{0};
  const auto first = static_cast<unsigned>(begin);
  const auto last = static_cast<unsigned>(end - 1);
  uint64_t bits = kAll << (first % kBits);
  for (unsigned word = first / kBits; word < last / kBits; ++word, bits = kAll) visit(word, bits);
  visit(last / kBits, bits & (kAll >> (kBits - 1 - last % kBits)));
}

}  // namespace rankmask
