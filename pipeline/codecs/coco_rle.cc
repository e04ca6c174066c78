#include "pipeline/codecs/coco_rle.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <numeric>
#include <optional>
#include <vector>

#include "pipeline/codecs/frame_size.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

// COCO writes a number in two's complement, five bits to a character, lowest bits first.
constexpr int kDigitBits = 5;
constexpr int kDigitMask = 0x1f;
constexpr int kSignBit = 0x10;
constexpr int kMoreBit = 0x20;
constexpr char kFirstCharacter = '0';
constexpr int kMaxDigits = 7;  // Enough for any 32-bit length.

constexpr int kWordBits = BitMask::kWordBits;

// From the fourth on, a length is stored as its difference from the one two places before it.
class LengthPredictor {
 public:
  int64_t Predict() const { return count_ > 2 ? recent_[count_ % 2] : 0; }
  void Record(int64_t length) { recent_[count_++ % 2] = length; }

 private:
  std::array<int64_t, 2> recent_ = {};
  size_t count_ = 0;
};

void AppendNumber(int64_t number, std::string& text) {
  for (bool more = true; more;) {
    const int digit = static_cast<int>(number & kDigitMask);
    number >>= kDigitBits;
    more = number != ((digit & kSignBit) != 0 ? -1 : 0);
    text.push_back(static_cast<char>(kFirstCharacter + (more ? digit | kMoreBit : digit)));
  }
}

std::optional<int64_t> ConsumeNumber(std::string_view& text) {
  int64_t number = 0;
  for (int digits = 0; digits < kMaxDigits && !text.empty(); ++digits) {
    const int code = text.front() - kFirstCharacter;
    text.remove_prefix(1);
    if (code < 0 || code > (kMoreBit | kDigitMask)) break;
    const int64_t weight = int64_t{1} << (kDigitBits * digits);
    number += (code & kDigitMask) * weight;
    if ((code & kMoreBit) == 0) {
      return (code & kSignBit) != 0 ? number - (weight << kDigitBits) : number;
    }
  }
  return std::nullopt;
}

// The pixels that differ from the one before them in column order, listed row by row.
std::vector<cv::Point> FindEdges(const BitMask& mask) {
  const int words = mask.words_per_row();
  // The top of a column follows the bottom of the column on its left.
  BitMask before_top(cv::Size(mask.width(), 1));
  mask.ForEachRun(mask.height() - 1, [&](int begin, int end) {
    before_top.SetRun(0, begin + 1, std::min(end + 1, mask.width()));
  });

  std::vector<cv::Point> edges;
  const uint64_t* above = before_top.Row(0);
  for (int y = 0; y < mask.height(); ++y) {
    const uint64_t* row = mask.Row(y);
    for (int word = 0; word < words; ++word) {
      for (uint64_t changed = row[word] ^ above[word]; changed != 0; changed &= changed - 1) {
        edges.emplace_back(word * kWordBits + std::countr_zero(changed), y);
      }
    }
    above = row;
  }
  return edges;
}

// Where each run ends, as a position in column order. A counting sort by column keeps the rows in
// order, so the mask is never transposed.
std::vector<int> RunEnds(const BitMask& mask) {
  const std::vector<cv::Point> edges = FindEdges(mask);
  std::vector<int> next_slot(mask.width() + 1);
  for (const cv::Point& edge : edges) ++next_slot[edge.x + 1];
  std::partial_sum(next_slot.begin(), next_slot.end(), next_slot.begin());
  std::vector<int> ends(edges.size() + 1, mask.size().area());
  for (const cv::Point& edge : edges) ends[next_slot[edge.x]++] = edge.x * mask.height() + edge.y;
  return ends;
}

// Marks where positions [begin, end) start and stop in each column that they touch.
void ToggleEdges(int begin, int end, BitMask& edges) {
  const int height = edges.height();
  for (int x = begin / height; x * height < end; ++x) {
    const uint64_t bit = uint64_t{1} << (x % kWordBits);
    const int stop = end - x * height;
    edges.Row(std::max(begin - x * height, 0))[x / kWordBits] ^= bit;
    if (stop < height) edges.Row(stop)[x / kWordBits] ^= bit;
  }
}

}  // namespace

std::string EncodeCocoRle(const BitMask& mask) {
  if (mask.size().empty()) return {kFirstCharacter};
  std::string text;
  LengthPredictor predictor;
  int begin = 0;
  for (const int end : RunEnds(mask)) {
    AppendNumber(end - begin - predictor.Predict(), text);
    predictor.Record(end - begin);
    begin = end;
  }
  return text;
}

absl::StatusOr<BitMask> DecodeCocoRle(std::string_view counts, cv::Size size) {
  RETURN_IF_ERROR(CheckDecodedSize(size));
  const auto misfit = [&] {
    return absl::InvalidArgumentError(
        fmt::format("the run lengths do not add up to {}x{}", size.width, size.height));
  };
  BitMask mask(size);
  LengthPredictor predictor;
  int begin = 0;
  for (bool foreground = false; !counts.empty(); foreground = !foreground) {
    const std::optional<int64_t> number = ConsumeNumber(counts);
    if (!number) return absl::InvalidArgumentError("the run lengths are not in COCO's form");
    const int64_t length = *number + predictor.Predict();
    if (length < 0 || length > size.area() - begin) return misfit();
    predictor.Record(length);
    const int end = begin + static_cast<int>(length);
    if (foreground) ToggleEdges(begin, end, mask);
    begin = end;
  }
  if (begin != size.area()) return misfit();

  // A running XOR down the columns turns edges into pixels.
  const std::span<uint64_t> words = mask.words();
  const size_t stride = mask.words_per_row();
  for (size_t i = stride; i < words.size(); ++i) words[i] ^= words[i - stride];
  return mask;
}

}  // namespace rankmask
