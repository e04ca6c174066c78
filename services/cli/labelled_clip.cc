#include "services/cli/labelled_clip.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "pipeline/image_file.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestClip = 8;  // Also ends a search that links would lead in circles.
constexpr const char* kDigits = "0123456789";

absl::StatusOr<int64_t> FileNumber(const fs::path& file) {
  std::string stem = file.stem();
  stem.erase(stem.find_last_of(kDigits) + 1);
  int64_t number = 0;
  if (!absl::SimpleAtoi(stem.substr(stem.find_last_not_of(kDigits) + 1), &number)) {
    return absl::InvalidArgumentError(file.native() + " has no frame number in its name");
  }
  return number;
}

NumberedImages TruthFiles(const fs::path& folder) {
  NumberedImages images = ListByNumber(folder).value_or(NumberedImages());
  std::erase_if(images, [](const auto& image) {
    return !absl::StartsWithIgnoreCase(image.second.filename().native(), "truth");
  });
  return images;
}

// Nothing if the folder has none of LabelledClip's forms.
std::optional<LabelledClip> AsLabelledClip(const fs::path& folder) {
  std::error_code error;
  const std::string name = fs::canonical(folder, error).filename();
  if (fs::exists(folder / "video.mp4", error) && !fs::exists(folder / "labels.mkv", error) &&
      !TruthFiles(folder).empty()) {
    return LabelledClip{name, folder, folder / "video.mp4", folder};
  }
  for (const auto& [video, labels] :
       {std::pair("input", "groundtruth"), std::pair("video.mp4", "labels.mkv")}) {
    // Half a clip is still one, so that it fails by name instead of dropping out of a mean.
    if (fs::exists(folder / video, error) || fs::exists(folder / labels, error)) {
      return LabelledClip{name, folder, folder / video, folder / labels};
    }
  }
  return std::nullopt;
}

void Search(const fs::path& root, const fs::path& below, int depth,
            std::vector<LabelledClip>& clips) {
  if (std::optional<LabelledClip> clip = AsLabelledClip(root / below)) {
    if (!below.empty()) clip->name = below;
    clips.push_back(*std::move(clip));
    return;
  }
  if (depth == kDeepestClip) return;
  std::error_code not_a_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(root / below, not_a_folder)) {
    if (entry.is_directory(not_a_folder)) {
      Search(root, below / entry.path().filename(), depth + 1, clips);
    }
  }
}

}  // namespace

absl::StatusOr<std::vector<LabelledClip>> FindLabelledClips(const fs::path& root) {
  std::error_code error;
  if (!fs::exists(root, error)) return absl::NotFoundError(root.native() + " does not exist");
  std::vector<LabelledClip> clips;
  Search(root, {}, 0, clips);
  if (clips.empty()) {
    return absl::NotFoundError(root.native() +
                               " holds no labelled clip: a folder with input/ and groundtruth/, or "
                               "with video.mp4 and labels.mkv");
  }
  std::sort(clips.begin(), clips.end(),
            [](const auto& a, const auto& b) { return a.name < b.name; });
  return clips;
}

absl::StatusOr<NumberedImages> ListByNumber(const fs::path& folder) {
  ASSIGN_OR_RETURN(const std::vector<fs::path> files, ListImages(folder));
  NumberedImages images;
  for (const fs::path& file : files) {
    ASSIGN_OR_RETURN(const int64_t number, FileNumber(file));
    if (!images.emplace(number, file).second) {
      return absl::InvalidArgumentError(
          fmt::format("{} holds two images with the number {}", folder.native(), number));
    }
  }
  return images;
}

absl::StatusOr<LabelledClipReader> LabelledClipReader::Open(const LabelledClip& clip,
                                                            const SourceOptions& options) {
  LabelledClipReader reader;
  RETURN_IF_ERROR(reader.ReadScoredRange(clip.folder / "temporalROI.txt"));
  ASSIGN_OR_RETURN(reader.frames_, RecordingReader::Open(clip.video, options));
  if (clip.labels == clip.folder) {
    reader.label_files_ = TruthFiles(clip.folder);
    return reader;
  }
  if (!fs::is_directory(clip.video)) {
    ASSIGN_OR_RETURN(reader.label_video_, RecordingReader::Open(clip.labels));
    return reader;
  }
  ASSIGN_OR_RETURN(reader.label_files_, ListByNumber(clip.labels));
  ASSIGN_OR_RETURN(const NumberedImages frame_files, ListByNumber(clip.video));
  for (const auto& [number, file] : frame_files) reader.frame_numbers_.push_back(number);
  return reader;
}

absl::Status LabelledClipReader::ReadScoredRange(const fs::path& file) {
  if (!fs::exists(file)) return absl::OkStatus();
  std::string text(256, '\0');
  std::ifstream(file).read(text.data(), std::ssize(text));
  // The zeros and the bytes of each byte order mark let Notepad's files through, UTF-16 too.
  std::erase_if(text, [](char letter) { return letter == '\0' || !absl::ascii_isascii(letter); });
  const std::vector<std::string> words =
      absl::StrSplit(text, absl::ByAnyChar(" \t\r\n,"), absl::SkipEmpty());
  if (words.size() != 2 || !absl::SimpleAtoi(words[0], &first_scored_) ||
      !absl::SimpleAtoi(words[1], &last_scored_) || first_scored_ > last_scored_) {
    return absl::InvalidArgumentError(
        file.native() + " must hold the first and the last scored frame, as 470 1700");
  }
  return absl::OkStatus();
}

absl::StatusOr<cv::Mat> LabelledClipReader::ReadLabels(int64_t number) {
  const bool scored = number >= first_scored_ && number <= last_scored_;
  if (label_video_) {
    const std::optional<Frame> labels = label_video_->Next();
    if (labels) return scored ? labels->picture.y.clone() : cv::Mat();
    RETURN_IF_ERROR(label_video_->status());
    return absl::InvalidArgumentError(
        fmt::format("the labels end after {} frames, before the video does", number - 1));
  }
  // Many data sets label only some of their frames.
  const auto file = label_files_.find(number);
  if (!scored || file == label_files_.end()) return cv::Mat();
  ASSIGN_OR_RETURN(const Picture labels, ReadImage(file->second));
  return labels.y;
}

absl::StatusOr<std::optional<LabelledFrame>> LabelledClipReader::Next() {
  std::optional<Frame> frame = frames_->Next();
  if (!frame) {
    RETURN_IF_ERROR(frames_->status());
    if (label_video_ && label_video_->Next()) {
      return absl::InvalidArgumentError("the video ends before its labels do");
    }
    return std::nullopt;
  }
  const int64_t number =
      frame_numbers_.empty() ? frame->sequence : frame_numbers_.at(frame->sequence - 1);
  ASSIGN_OR_RETURN(const cv::Mat labels, ReadLabels(number));
  if (const cv::Size size = frame->picture.size(); !labels.empty() && labels.size() != size) {
    return absl::InvalidArgumentError(fmt::format("frame {} is {}x{}, but its labels are {}x{}",
                                                  number, size.width, size.height, labels.cols,
                                                  labels.rows));
  }
  return LabelledFrame{*std::move(frame), number, labels};
}

}  // namespace rankmask
