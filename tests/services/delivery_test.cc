#include <gtest/gtest.h>

#include <opencv2/core.hpp>

#include "pipeline/codecs/packed_bits.h"
#include "services/fleet/result_queue.h"
#include "services/rpc/messages.h"

namespace rankmask {
namespace {

// Ten frames a second.
SharedResultPtr ResultAt(int sequence, double foreground = 0.1, cv::Size size = {8, 8}) {
  auto result = std::make_shared<Result>();
  result->frame.sequence = sequence;
  result->frame.decoded_at += FromSeconds(100 + sequence * 0.1);
  result->summary.foreground_ratio = foreground;
  result->mask.Reset(size);
  return std::make_shared<SharedResult>(result);
}

// "a3-2" is camera a's frame 3, after 2 that were dropped.
std::string Drain(ResultQueue& queue) {
  std::string text;
  while (!queue.empty()) {
    const Delivery next = queue.Pop();
    text += next.camera;
    text += next.result ? std::to_string(next.result->result().frame.sequence) : next.outage_reason;
    text += next.dropped > 0 ? "-" + std::to_string(next.dropped) + " " : " ";
  }
  return text;
}

TEST(ResultQueue, KeepsTheNewestCountsTheRestAndTakesTurns) {
  ResultQueue queue;
  for (int frame = 1; frame <= 5; ++frame) {
    EXPECT_EQ(queue.Push("a", ResultAt(frame), 0, 2), frame > 2 ? 1 : 0);
  }
  queue.Push("b", ResultAt(4), 3, 1);
  queue.Push("b", ResultAt(7), 2, 1);
  EXPECT_EQ(Drain(queue), "a4-3 b7-6 a5 ");
}

TEST(ResultQueue, FilteredFramesAreNotDrops) {
  ResultQueue moving({.only_motion = true});
  moving.Push("a", ResultAt(2, 0), 1, 9);
  moving.Push("a", ResultAt(3), 0, 9);
  EXPECT_EQ(Drain(moving), "a3-1 ");

  ResultQueue slow({.max_fps = 2.5});
  for (int frame = 1; frame <= 13; ++frame) slow.Push("a", ResultAt(frame), 0, 9);
  EXPECT_EQ(Drain(slow), "a1 a5 a9 a13 ");
}

TEST(ResultQueue, AnOutageComesLastAndANewResultCancelsIt) {
  ResultQueue queue;
  queue.PushOutage("a", "!");
  queue.Push("a", ResultAt(1), 0, 9);
  queue.Push("b", ResultAt(1), 0, 9);
  queue.PushOutage("b", "?");
  EXPECT_EQ(Drain(queue), "a1 b1 b? ");
}

TEST(ResultQueue, HoldsFewLargeFrames) {
  ResultQueue queue;
  for (int frame = 1; frame <= 9; ++frame) queue.Push("a", ResultAt(frame, 1, {3840, 2160}), 0, 16);
  EXPECT_EQ(Drain(queue), "a5-4 a6 a7 a8 a9 ");
}

TEST(SharedResult, EncodesEachFormOnce) {
  const SharedResultPtr shared = ResultAt(1, 0, {640, 360});
  for (const MaskForm form : {MaskForm::kCocoRle, MaskForm::kPackedBits, MaskForm::kPng}) {
    const char* first = shared->Mask(form).bytes.data();
    EXPECT_EQ(shared->Mask(form).form, form);
    EXPECT_EQ(static_cast<const void*>(shared->Mask(form).bytes.data()), first);
  }
}

TEST(FillResult, TheWorst4kResultFitsTheDefaultLimit) {
  const cv::Size size(4096, 2160);
  auto result = std::make_shared<Result>();
  Picture& picture = result->frame.picture = Picture::Allocate(size, true);
  for (const cv::Mat& plane : {picture.y, picture.u, picture.v}) cv::randu(plane, 0, 256);
  result->mask = BitMask::FromImage(picture.y < 100);
  const SharedResult shared(result);

  v1::ResultOptions options;
  options.set_frame(true);
  options.set_crops(true);
  for (const v1::MaskFormat format : {v1::MASK_FORMAT_COCO_RLE, v1::MASK_FORMAT_PNG}) {
    options.set_mask_format(format);
    v1::Result out;
    FillResult("a", shared, options, out);
    EXPECT_LT(out.ByteSizeLong(), kMaxResponseBytes);
    EXPECT_TRUE(UnpackBits(out.mask().packed_bits(), size).value() == result->mask);
    EXPECT_TRUE(out.frame_jpeg().starts_with("\xFF\xD8"));
    EXPECT_EQ(out.boxes_size(), kMaxBoxes);
    EXPECT_TRUE(out.truncated());
  }
}

}  // namespace
}  // namespace rankmask
