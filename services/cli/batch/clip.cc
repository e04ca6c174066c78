#include "services/cli/batch/clip.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "pipeline/codecs/colour.h"
#include "services/cli/batch/memory_limit.h"
#include "services/cli/terminal.h"
#include "solvers/batch/clip_matrix.h"
#include "solvers/solver.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

using NextFrame = absl::StatusOr<std::optional<LabelledFrame>>;

absl::StatusOr<FrameFeed> WithinRange(const FrameFeed& all, const FrameRange& range) {
  if (range.last < range.first) return absl::InvalidArgumentError("--last is before --first");
  const int64_t last = all.estimate > 0 ? std::min(all.estimate, range.last) : range.last;
  const bool known = last != FrameRange().last && last >= range.first;
  auto next = [next_of_all = all.next, range, seen = int64_t{0}]() mutable -> NextFrame {
    while (seen < range.last) {
      ASSIGN_OR_RETURN(std::optional<LabelledFrame> frame, next_of_all());
      if (!frame && seen < range.first) {
        return absl::InvalidArgumentError(
            fmt::format("--first is {}, but the source has {} frames", range.first, seen));
      }
      ++seen;
      if (!frame) break;
      if (seen >= range.first && (seen - range.first) % range.every == 0) return frame;
    }
    return std::nullopt;
  };
  return FrameFeed{next, known ? (last - range.first) / range.every + 1 : 0};
}

absl::StatusOr<cv::Size> ChosenSize(const std::string& text, cv::Size source) {
  if (text.empty()) return source;
  const std::vector<std::string> sides = absl::StrSplit(absl::AsciiStrToLower(text), 'x');
  cv::Size size;
  if (sides.size() != 2 || !absl::SimpleAtoi(sides[0], &size.width) ||
      !absl::SimpleAtoi(sides[1], &size.height) || size.empty() ||
      std::max(size.width, size.height) > kMaxFrameSide) {
    return BadValueError("--size", text,
                         fmt::format("WIDTHxHEIGHT, as 320x240, up to {} a side", kMaxFrameSide));
  }
  return size;
}

// The largest value from 0 to `high` that fits, given that smaller ones do too.
int64_t LargestFitting(int64_t high, const std::function<bool(int64_t)>& fits) {
  int64_t low = 0;
  while (low < high) {
    const int64_t middle = high - (high - low) / 2;
    if (fits(middle)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

class ClipBudget {
 public:
  ClipBudget(const BatchArgs& args, bool colour, const MemoryNeed& need)
      : range_(args.range), limit_(MemoryLimit(args.max_memory_mb)), colour_(colour), need_(need) {}

  absl::Status Check(cv::Size size, int64_t frames) const {
    if (Bytes(size, frames) <= limit_) return absl::OkStatus();
    const int64_t most_frames =
        LargestFitting(frames, [&](int64_t count) { return Bytes(size, count) <= limit_; });
    const auto at_width = [&](int64_t width) {
      return cv::Size(static_cast<int>(width), static_cast<int>(width * size.height / size.width));
    };
    const cv::Size smaller = at_width(LargestFitting(
        size.width, [&](int64_t width) { return Bytes(at_width(width), frames) <= limit_; }));

    std::vector<std::string> remedies;
    if (!smaller.empty())
      remedies.push_back(fmt::format("--size {}x{}", smaller.width, smaller.height));
    if (most_frames > 0) {
      remedies.push_back(
          fmt::format("--every {}", range_.every * ((frames - 1) / most_frames + 1)));
      remedies.push_back(fmt::format("--last {}", range_.first + (most_frames - 1) * range_.every));
    }
    if (remedies.empty()) remedies.emplace_back("both --size and --every");
    return TooBigError(fmt::format("{} frames of {}x{}", frames, size.width, size.height),
                       Bytes(size, frames), limit_,
                       fmt::format("use {}", fmt::join(remedies, ", or ")));
  }

 private:
  // The frames and any labels are kept as bytes beside the matrices.
  double Bytes(cv::Size size, int64_t frames) const {
    const Index rows = ColumnLength(size, colour_);
    return need_(rows, frames) + 2 * static_cast<double>(rows) * static_cast<double>(frames);
  }

  FrameRange range_;
  double limit_;
  bool colour_;
  const MemoryNeed& need_;
};

}  // namespace

absl::StatusOr<FrameFeed> OpenFeed(const std::string& source, const FrameRange& range) {
  ASSIGN_OR_RETURN(const std::shared_ptr<RecordingReader> reader, RecordingReader::Open(source));
  const auto next = [reader, number = int64_t{0}]() mutable -> NextFrame {
    if (std::optional<Frame> frame = reader->Next())
      return LabelledFrame{*std::move(frame), ++number, {}};
    RETURN_IF_ERROR(reader->status());
    return std::nullopt;
  };
  return WithinRange({next, reader->info().frame_estimate}, range);
}

absl::StatusOr<FrameFeed> OpenFeed(const LabelledClip& clip, const FrameRange& range) {
  ASSIGN_OR_RETURN(LabelledClipReader opened, LabelledClipReader::Open(clip));
  const auto reader = std::make_shared<LabelledClipReader>(std::move(opened));
  return WithinRange({[reader] { return reader->Next(); }, reader->info().frame_estimate}, range);
}

absl::StatusOr<Clip> ReadClip(const FrameFeed& feed, const BatchArgs& args,
                              const MemoryNeed& need) {
  const ClipBudget budget(args, args.colour, need);
  ProgressBar progress("reading", feed.estimate);
  Clip clip;
  cv::Size size;
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<LabelledFrame> next, feed.next());
    if (!next) return clip;
    const Frame& frame = next->frame;
    if (size.empty()) {
      ASSIGN_OR_RETURN(size, ChosenSize(args.size, frame.picture.size()));
    }
    RETURN_IF_ERROR(budget.Check(size, std::max(feed.estimate, std::ssize(clip.frames) + 1)));
    clip.frames.push_back(ToFullRange(Conform(frame.picture, size, args.colour), frame.full_range));
    clip.numbers.push_back(next->number);
    clip.seconds.push_back(frame.seconds);
    cv::Mat& labels = clip.labels.emplace_back();
    if (!next->labels.empty())
      cv::resize(next->labels, labels, size, 0, 0, cv::INTER_NEAREST_EXACT);
    progress.Update(std::ssize(clip.frames));
  }
}

}  // namespace rankmask
