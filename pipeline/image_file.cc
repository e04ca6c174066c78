#include "pipeline/image_file.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <leptonica/allheaders.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <opencv2/imgproc.hpp>

#include "pipeline/scaling.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

namespace fs = std::filesystem;

struct PixDeleter {
  void operator()(Pix* pix) const { pixDestroy(&pix); }
};
using PixHandle = std::unique_ptr<Pix, PixDeleter>;

absl::StatusOr<PixHandle> Decode(const fs::path& file) {
  static std::once_flag quiet;
  std::call_once(quiet, [] { leptSetStderrHandler([](const char*) {}); });
  const auto failure = [&](absl::StatusCode code, std::string_view problem) {
    return absl::Status(code, fmt::format("{}: {}", file.string(), problem));
  };
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored))
    return failure(absl::StatusCode::kNotFound, "no such file");

  int format = 0;
  cv::Size size;
  int bits = 0;
  int channels = 0;
  if (pixReadHeader(file.c_str(), &format, &size.width, &size.height, &bits, &channels, nullptr) !=
      0) {
    return failure(absl::StatusCode::kInvalidArgument,
                   "not a readable PNG, JPEG, BMP, TIFF or PNM image");
  }
  if (const absl::Status status = CheckFrameSize(size); !status.ok()) {
    return failure(status.code(), std::string(status.message()));
  }
  // Leptonica keeps 16 bits only for plain grey, and the choice is one for the whole process.
  static std::mutex depth_choice;
  std::unique_lock lock(depth_choice, std::defer_lock);
  if (format == IFF_PNG && bits == 16) {
    lock.lock();
    l_pngSetReadStrip16To8(channels == 1 ? 0 : 1);
  }
  PixHandle pix(pixRead(file.c_str()));
  if (!pix) return failure(absl::StatusCode::kDataLoss, "the image is damaged");
  // It also reads 16-bit PNM low byte first, against the format.
  if (format == IFF_PNM && bits == 16 && channels == 1) {
    pixEndianByteSwap(pix.get());
    pixEndianTwoByteSwap(pix.get());
  }
  return pix;
}

Picture FromRgba(const cv::Mat& rgba) {
  cv::Mat converted;
  cv::cvtColor(rgba, converted, cv::COLOR_RGB2YCrCb);
  std::array<cv::Mat, 3> planes;
  cv::split(converted, planes.data());
  Picture picture{planes[0], {}, {}};
  cv::resize(planes[2], picture.u, ChromaSize(rgba.size()), 0, 0, cv::INTER_AREA);
  cv::resize(planes[1], picture.v, ChromaSize(rgba.size()), 0, 0, cv::INTER_AREA);
  return picture;
}

// "IMG_0012.JPG" has the pattern "img_#". Its number is padded, so that text order is numeric.
struct NumberedName {
  std::string pattern;
  std::string numbers;
};

NumberedName SplitName(const std::string& stem) {
  constexpr size_t kDigits = 24;
  NumberedName name;
  for (size_t i = 0; i < stem.size();) {
    const size_t digits = std::min(stem.find_first_not_of("0123456789", i), stem.size()) - i;
    name.pattern += digits == 0 ? absl::ascii_tolower(stem[i]) : '#';
    if (digits > 0) name.numbers += fmt::format("{:0>{}}", stem.substr(i, digits), kDigits);
    i += std::max<size_t>(digits, 1);
  }
  return name;
}

bool LooksLikeImage(const fs::directory_entry& entry) {
  constexpr std::array<std::string_view, 10> kEndings = {".png",  ".jpg", ".jpeg", ".bmp", ".tif",
                                                         ".tiff", ".pbm", ".pgm",  ".ppm", ".pnm"};
  const std::string ending = absl::AsciiStrToLower(entry.path().extension().string());
  std::error_code ignored;
  return std::find(kEndings.begin(), kEndings.end(), ending) != kEndings.end() &&
         !entry.path().filename().string().starts_with('.') && entry.is_regular_file(ignored);
}

}  // namespace

absl::StatusOr<Picture> ReadImageAtFullDepth(const fs::path& file) {
  ASSIGN_OR_RETURN(PixHandle pix, Decode(file));
  if (pixGetColormap(pix.get()) != nullptr) {
    pix.reset(pixRemoveColormap(pix.get(), REMOVE_CMAP_BASED_ON_SRC));
  }
  if (pix && pixGetDepth(pix.get()) < 8) pix.reset(pixConvertTo8(pix.get(), 0));
  const int depth = pix ? pixGetDepth(pix.get()) : 0;
  if (depth != 8 && depth != 16 && depth != 32) {
    return absl::InvalidArgumentError(file.string() + ": this kind of image is not supported");
  }
  // Leptonica packs pixels into 32-bit words from the high end.
  (depth == 16 ? pixEndianTwoByteSwap : pixEndianByteSwap)(pix.get());
  const cv::Mat pixels(pixGetHeight(pix.get()), pixGetWidth(pix.get()),
                       depth == 16 ? CV_16UC1 : CV_8UC(depth / 8), pixGetData(pix.get()),
                       pixGetWpl(pix.get()) * sizeof(l_uint32));
  return depth == 32 ? FromRgba(pixels) : Picture{pixels.clone(), {}, {}};
}

absl::StatusOr<Picture> ReadImage(const fs::path& file) {
  ASSIGN_OR_RETURN(Picture picture, ReadImageAtFullDepth(file));
  if (picture.y.depth() == CV_16U) picture.y.convertTo(picture.y, CV_8U, 1.0 / 257);
  return picture;
}

absl::StatusOr<std::vector<fs::path>> ListImages(const fs::path& folder) {
  std::map<std::string, std::vector<std::pair<std::string, fs::path>>> series;
  size_t numbered = 0;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (!LooksLikeImage(*entry)) continue;
    NumberedName name = SplitName(entry->path().stem().string());
    if (name.numbers.empty()) continue;
    series[name.pattern].emplace_back(std::move(name.numbers), entry->path());
    ++numbered;
  }
  if (error) return absl::NotFoundError(folder.string() + ": " + error.message());
  if (series.empty()) {
    return absl::NotFoundError(folder.string() +
                               " holds no numbered PNG, JPEG, BMP, TIFF or PNM images");
  }

  auto& [pattern, longest] = *std::max_element(
      series.begin(), series.end(),
      [](const auto& a, const auto& b) { return a.second.size() < b.second.size(); });
  if (longest.size() < numbered) {
    spdlog::warn("{}: reading the {} images named like {} and leaving out {} others",
                 folder.string(), longest.size(), pattern, numbered - longest.size());
  }
  std::sort(longest.begin(), longest.end());
  std::vector<fs::path> files;
  files.reserve(longest.size());
  for (auto& [numbers, file] : longest) files.push_back(std::move(file));
  return files;
}

}  // namespace rankmask
