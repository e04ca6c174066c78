#include "services/cli/segmenter.h"

#include <fmt/format.h>

#include <opencv2/video/background_segm.hpp>

#include "pipeline/codecs/colour.h"
#include "pipeline/engine.h"
#include "pipeline/image_file.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

constexpr int kShadow = 127;  // In OpenCV's masks.

// Masks come as 0 and 255, perhaps with shadows, or as 0 and 1.
BitMask Foreground(const cv::Mat& image) {
  return BitMask::FromImage(cv::norm(image, cv::NORM_INF) > 1 ? image > kShadow : image);
}

}  // namespace

std::shared_ptr<cv::BackgroundSubtractor> MakePeer(std::string_view name) {
  if (name == "mog2") return cv::createBackgroundSubtractorMOG2();
  cv::theRNG() = cv::RNG();  // KNN draws from this thread's generator.
  return cv::createBackgroundSubtractorKNN();
}

absl::StatusOr<Segmenter> ProductSegmenter(const CameraOptions& options, WorkerPool* pool) {
  ASSIGN_OR_RETURN(const std::shared_ptr<Engine> engine, Engine::Create(options, pool));
  return [engine](const LabelledFrame& input) -> absl::StatusOr<BitMask> {
    ASSIGN_OR_RETURN(const ResultPtr result, engine->Process(input.frame));
    return result->mask;
  };
}

Segmenter PeerSegmenter(std::string_view name) {
  return [peer = MakePeer(name)](const LabelledFrame& input) {
    cv::Mat mask;
    peer->apply(ToBgr(input.frame.picture, input.frame.full_range), mask);
    return Foreground(mask);
  };
}

absl::StatusOr<Segmenter> FolderSegmenter(const std::filesystem::path& folder) {
  ASSIGN_OR_RETURN(const NumberedImages files, ListByNumber(folder));
  return [folder, files](const LabelledFrame& input) -> absl::StatusOr<BitMask> {
    if (input.labels.empty()) return BitMask();
    const auto file = files.find(input.number);
    if (file == files.end()) {
      return absl::NotFoundError(
          fmt::format("{} holds no mask for frame {}", folder.native(), input.number));
    }
    ASSIGN_OR_RETURN(const Picture mask, ReadImage(file->second));
    if (mask.size() != input.labels.size()) {
      return absl::InvalidArgumentError(fmt::format("{} is {}x{}, but its labels are {}x{}",
                                                    file->second.native(), mask.y.cols, mask.y.rows,
                                                    input.labels.cols, input.labels.rows));
    }
    return Foreground(mask.y);
  };
}

}  // namespace rankmask
