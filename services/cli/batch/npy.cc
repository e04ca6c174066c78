#include "services/cli/batch/npy.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <fstream>
#include <map>

#include "services/cli/output_file.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr uint32_t kLongestHeader = 1 << 16;
static_assert(std::endian::native == std::endian::little);

template <typename Number>
double Decode(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof(number));
  return static_cast<double>(number);
}

struct Layout {
  double (*decode)(const char*) = nullptr;
  Index entry_bytes = 0;
  bool big_endian = false;
  bool by_column = false;
  Index rows = 0;
  Index columns = 0;
};

// The header is a Python dictionary: {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }
std::string Between(const std::string& header, const std::string& start, char end) {
  const size_t found = header.find(start);
  if (found == std::string::npos) return "";
  const size_t begin = found + start.size();
  return header.substr(begin, header.find(end, begin) - begin);
}

absl::StatusOr<Layout> ParseHeader(std::string header) {
  static const std::map<std::string, double (*)(const char*)> kDecoders = {
      {"f8", Decode<double>},   {"f4", Decode<float>},    {"f2", Decode<Eigen::half>},
      {"i8", Decode<int64_t>},  {"i4", Decode<int32_t>},  {"i2", Decode<int16_t>},
      {"i1", Decode<int8_t>},   {"u8", Decode<uint64_t>}, {"u4", Decode<uint32_t>},
      {"u2", Decode<uint16_t>}, {"u1", Decode<uint8_t>},  {"b1", Decode<uint8_t>}};
  std::erase(header, ' ');
  const std::string type = Between(header, "'descr':'", '\'');
  const auto decoder = kDecoders.find(type.empty() ? type : type.substr(1));
  if (decoder == kDecoders.end()) {
    return absl::InvalidArgumentError("does not hold plain real numbers; save it as float64");
  }
  Layout layout{.decode = decoder->second,
                .entry_bytes = type[2] - '0',
                .big_endian = type[0] == '>',
                .by_column = header.find("'fortran_order':True") != std::string::npos};
  const std::string shape = Between(header, "'shape':(", ')');
  const std::vector<std::string> sides = absl::StrSplit(shape, ',', absl::SkipEmpty());
  if (sides.size() != 2 || !absl::SimpleAtoi(sides[0], &layout.rows) ||
      !absl::SimpleAtoi(sides[1], &layout.columns) || layout.rows < 1 || layout.columns < 1) {
    return absl::InvalidArgumentError(fmt::format(
        "has the shape ({:.40}); use a matrix with rows and columns, one sample a column", shape));
  }
  return layout;
}

absl::StatusOr<Layout> ReadLayout(std::istream& stream, uintmax_t file_bytes) {
  std::array<char, kMagic.size() + 2> start{};
  stream.read(start.data(), start.size());
  uint32_t length = 0;
  const bool first_version = start[kMagic.size()] == 1;
  stream.read(reinterpret_cast<char*>(&length), first_version ? 2 : 4);
  if (std::string_view(start.data(), kMagic.size()) != kMagic || length > kLongestHeader) {
    return absl::InvalidArgumentError("is not a NumPy array; write it with numpy.save");
  }
  std::string header(length, ' ');
  if (!stream.read(header.data(), length)) return absl::DataLossError("is cut short");
  ASSIGN_OR_RETURN(const Layout layout, ParseHeader(header));
  const Index entries = (static_cast<Index>(file_bytes) - stream.tellg()) / layout.entry_bytes;
  if (entries / layout.rows < layout.columns) return absl::DataLossError("is cut short");
  return layout;
}

}  // namespace

absl::StatusOr<Matrix> ReadNpy(const std::filesystem::path& file,
                               absl::FunctionRef<absl::Status(Index, Index)> check_shape) {
  std::error_code error;
  const uintmax_t file_bytes = std::filesystem::file_size(file, error);
  std::ifstream stream(file, std::ios::binary);
  if (error || !stream) {
    return absl::NotFoundError(fmt::format("cannot read {}: {}", file.native(),
                                           error ? error.message() : std::strerror(errno)));
  }
  const absl::StatusOr<Layout> layout = ReadLayout(stream, file_bytes);
  if (!layout.ok()) {
    return absl::Status(layout.status().code(),
                        file.native() + " " + std::string(layout.status().message()));
  }
  RETURN_IF_ERROR(check_shape(layout->rows, layout->columns));

  // The file's lines become columns, so an array in C order arrives transposed.
  Matrix matrix = layout->by_column ? Matrix(layout->rows, layout->columns)
                                    : Matrix(layout->columns, layout->rows);
  std::string line(matrix.rows() * layout->entry_bytes, '\0');
  for (Index j = 0; j < matrix.cols(); ++j) {
    if (!stream.read(line.data(), std::ssize(line))) {
      return absl::DataLossError("cannot read all of " + file.native());
    }
    for (Index i = 0; i < matrix.rows(); ++i) {
      char* const entry = line.data() + i * layout->entry_bytes;
      if (layout->big_endian) std::reverse(entry, entry + layout->entry_bytes);
      matrix(i, j) = layout->decode(entry);
    }
  }
  if (!layout->by_column) matrix.transposeInPlace();
  return matrix;
}

absl::Status WriteNpy(const std::filesystem::path& file, const Matrix& matrix, bool overwrite) {
  // The data start at byte 128.
  constexpr int kHeaderLength = 118;
  const std::string fields =
      fmt::format("{{'descr': '<f8', 'fortran_order': True, 'shape': ({}, {}), }}", matrix.rows(),
                  matrix.cols());
  ASSIGN_OR_RETURN(OutputFile output, OutputFile::Create(file, overwrite));
  RETURN_IF_ERROR(output.Write(fmt::format("{}\x01{:c}{:c}{:c}{:<{}}\n", kMagic, 0, kHeaderLength,
                                           0, fields, kHeaderLength - 1)));
  RETURN_IF_ERROR(
      output.Write({reinterpret_cast<const char*>(matrix.data()), matrix.size() * sizeof(double)}));
  return output.Close();
}

}  // namespace rankmask
