// A mask's PNG, written straight from its runs. A general compressor has to read a byte for each
// pixel to find those runs again, which takes as long as decoding the video.

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>

#include "pipeline/codecs/png.h"

namespace rankmask {
namespace {

void AppendBigEndian(uint32_t value, std::string& bytes) {
  for (int shift = 24; shift >= 0; shift -= 8) bytes.push_back(static_cast<char>(value >> shift));
}

// Packs fields from their lowest bit on, as deflate does.
class BitWriter {
 public:
  explicit BitWriter(std::string& bytes) : bytes_(bytes) {}

  // `count` may be any length, if `bits` fits in its first 32.
  void Put(uint32_t bits, int count) {
    pending_ |= uint64_t{bits} << pending_count_;
    for (pending_count_ += count; pending_count_ >= 8; pending_count_ -= 8) {
      bytes_.push_back(static_cast<char>(pending_));
      pending_ >>= 8;
    }
  }
  void PadToByte() { Put(0, (8 - pending_count_) % 8); }

 private:
  std::string& bytes_;
  uint64_t pending_ = 0;
  int pending_count_ = 0;
};

struct Code {
  uint32_t bits = 0;
  int length = 0;
};

// The canonical Huffman code of RFC 1951, 3.2.2, with each code reversed for BitWriter.
template <size_t kSymbols, typename LengthOf>
constexpr std::array<Code, kSymbols> CanonicalCodes(LengthOf length_of) {
  std::array<Code, kSymbols> codes;
  uint32_t next = 0;
  for (int length = 1; length <= 15; ++length, next <<= 1) {
    for (size_t symbol = 0; symbol < kSymbols; ++symbol) {
      if (length_of(static_cast<int>(symbol)) != length) continue;
      codes[symbol].length = length;
      for (int bit = 0; bit < length; ++bit) {
        codes[symbol].bits = (codes[symbol].bits << 1) | ((next >> bit) & 1);
      }
      ++next;
    }
  }
  return codes;
}

constexpr uint8_t kBlack = 0;
constexpr uint8_t kWhite = 255;
constexpr int kEndOfBlock = 256;
constexpr int kShortestCopy = 3;
constexpr int kShortestCopySymbol = 257;
constexpr int kLongestCopy = 258;
constexpr int kLongestCopySymbol = 285;

// One code serves every mask. The longest copy takes a single zero bit and so does the only
// distance in use, so a long run is a string of zero bits.
constexpr auto kSymbolCodes = CanonicalCodes<kLongestCopySymbol + 1>([](int symbol) {
  if (symbol == kLongestCopySymbol) return 1;
  if (symbol == kBlack) return 5;
  return symbol >= kWhite ? 6 : 0;
});
constexpr int kDistanceBits = 1;
constexpr int kDistanceCodes = 2;  // The second is unused; it makes the code complete.

// The block's header lists those lengths in a code of its own (RFC 1951, 3.2.7).
constexpr auto kLengthCodes = CanonicalCodes<19>(
    [](int length) { return length == 0 || length == 1 || length == 5 || length == 6 ? 2 : 0; });
constexpr std::array<int, 19> kLengthCodeOrder = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                  11, 4,  12, 3, 13, 2, 14, 1, 15};

// Writes a zlib stream (RFC 1950) of runs of black and white bytes.
class RunDeflater {
 public:
  explicit RunDeflater(std::string& bytes) : bytes_(bytes), writer_(bytes) {
    bytes += "\x78\x01";  // Deflate, with a 32 kB window.
    writer_.Put(1, 1);    // The last block,
    writer_.Put(2, 2);    // with its own code.
    writer_.Put(kSymbolCodes.size() - kShortestCopySymbol, 5);
    writer_.Put(kDistanceCodes - 1, 5);
    writer_.Put(kLengthCodeOrder.size() - 4, 4);
    for (const int length : kLengthCodeOrder) writer_.Put(kLengthCodes[length].length, 3);
    for (const Code& code : kSymbolCodes) Put(kLengthCodes[code.length]);
    for (int i = 0; i < kDistanceCodes; ++i) Put(kLengthCodes[kDistanceBits]);
  }

  // A run is one literal, then copies of the byte before.
  void AddRun(uint8_t value, int length) {
    if (length == 0) return;
    AddToChecksum(value, length);
    Put(kSymbolCodes[value]);
    writer_.Put(0, (length - 1) / kLongestCopy * (1 + kDistanceBits));
    const int rest = (length - 1) % kLongestCopy;
    if (rest >= kShortestCopy) {
      PutCopy(rest);
    } else {
      for (int i = 0; i < rest; ++i) Put(kSymbolCodes[value]);
    }
  }

  void Finish() {
    Put(kSymbolCodes[kEndOfBlock]);
    writer_.PadToByte();
    AppendBigEndian(static_cast<uint32_t>(sum_of_sums_ << 16 | sum_), bytes_);
  }

 private:
  void Put(Code code) { writer_.Put(code.bits, code.length); }

  // Lengths share a symbol in groups that double after every four symbols (RFC 1951, 3.2.5).
  void PutCopy(int length) {
    const auto excess = static_cast<uint32_t>(length - kShortestCopy);
    const int extra_bits = std::max(static_cast<int>(std::bit_width(excess)) - 3, 0);
    Put(kSymbolCodes[kShortestCopySymbol + 4 * extra_bits + (excess >> extra_bits)]);
    writer_.Put(excess & ((1U << extra_bits) - 1), extra_bits + kDistanceBits);
  }

  // Adler-32 of a whole run at once.
  void AddToChecksum(uint64_t value, uint64_t length) {
    constexpr uint64_t kModulus = 65521;
    sum_of_sums_ = (sum_of_sums_ + length * sum_ + value * length * (length + 1) / 2) % kModulus;
    sum_ = (sum_ + value * length) % kModulus;
  }

  std::string& bytes_;
  BitWriter writer_;
  uint64_t sum_ = 1;
  uint64_t sum_of_sums_ = 0;
};

// Each row starts with a zero byte (no filter), which joins the black around it.
std::string DeflateRows(const BitMask& mask) {
  std::string bytes;
  RunDeflater deflater(bytes);
  const int row_bytes = mask.width() + 1;
  int written = 0;
  for (int y = 0; y < mask.height(); ++y) {
    const int first_pixel = y * row_bytes + 1;
    mask.ForEachRun(y, [&](int begin, int end) {
      deflater.AddRun(kBlack, first_pixel + begin - written);
      deflater.AddRun(kWhite, end - begin);
      written = first_pixel + end;
    });
  }
  deflater.AddRun(kBlack, mask.height() * row_bytes - written);
  deflater.Finish();
  return bytes;
}

void AppendChunk(std::string_view type, std::string_view data, std::string& file) {
  AppendBigEndian(data.size(), file);
  const size_t start = file.size();
  file.append(type).append(data);
  AppendBigEndian(crc32_z(0, reinterpret_cast<const Bytef*>(&file[start]), file.size() - start),
                  file);
}

}  // namespace

std::string EncodePng(const BitMask& mask) {
  std::string header;
  AppendBigEndian(mask.width(), header);
  AppendBigEndian(mask.height(), header);
  header.append({8, 0, 0, 0, 0});  // Eight bits of grey, not interlaced.

  std::string file = "\x89PNG\r\n\x1a\n";
  AppendChunk("IHDR", header, file);
  AppendChunk("IDAT", DeflateRows(mask), file);
  AppendChunk("IEND", "", file);
  return file;
}

}  // namespace rankmask
