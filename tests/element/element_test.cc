#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gst/app/gstappsink.h>
#include <gst/check/gstharness.h>

#include <opencv2/core.hpp>

#include "pipeline/demo_scene.h"
#include "pipeline/gst/elements.h"
#include "pipeline/gst/mapped_frame.h"
#include "pipeline/image_file.h"
#include "solvers/mask/components.h"
#include "tests/support/clips.h"
#include "tests/support/process.h"

namespace rankmask {
namespace {

using BufferHandle = Handle<GstBuffer, UnrefMiniObject>;

constexpr int kFps = 10;
constexpr int kFrames = 60;
const cv::Size kSize(322, 242);  // Its rows are padded.

cv::Mat FirstPlane(GstBuffer* buffer, const GstCaps* caps) {
  GstVideoInfo info;
  MappedFrame frame;
  if (gst_video_info_from_caps(&info, caps) == FALSE ||
      !frame.Map(info, buffer, GST_MAP_READ).ok()) {
    throw std::runtime_error("the buffer does not fit its caps");
  }
  return frame.Plane(0, CV_8UC1).clone();
}

// Drives a pipeline that takes I420.
class Harness {
 public:
  explicit Harness(const std::string& pipeline)
      : harness_(gst_harness_new_parse(pipeline.c_str())) {}

  BufferHandle Push(const Picture& picture) {
    if (picture.size() != cv::Size(info_.width, info_.height)) {
      gst_video_info_set_format(&info_, GST_VIDEO_FORMAT_I420, picture.y.cols, picture.y.rows);
      info_.fps_n = kFps;
      gst_harness_set_src_caps(harness_.get(), gst_video_info_to_caps(&info_));
    }
    GstBuffer* buffer = gst_harness_create_buffer(harness_.get(), info_.size);
    GST_BUFFER_PTS(buffer) = frames_++ * GST_SECOND / kFps;
    {
      MappedFrame frame;
      EXPECT_TRUE(frame.Map(info_, buffer, GST_MAP_WRITE).ok());
      picture.y.copyTo(frame.Plane(0, CV_8UC1));
      picture.u.copyTo(frame.Plane(1, CV_8UC1));
      picture.v.copyTo(frame.Plane(2, CV_8UC1));
    }
    if (gst_harness_push(harness_.get(), buffer) != GST_FLOW_OK) {
      throw std::runtime_error("the frame was refused");
    }
    return BufferHandle(gst_harness_pull(harness_.get()));
  }

  cv::Mat Image(const BufferHandle& buffer) {
    return FirstPlane(buffer.get(), CapsHandle(gst_pad_get_current_caps(harness_->sinkpad)).get());
  }

  void Set(const char* property, const char* value) {
    gst_harness_set(harness_.get(), "rankmask", property, value, nullptr);
  }

 private:
  Handle<GstHarness, gst_harness_teardown> harness_;
  GstVideoInfo info_{};
  int frames_ = 0;
};

class Element : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    InitGStreamer();
    ASSERT_TRUE(GstHandle<GstPlugin>(gst_plugin_load_file(RANKMASK_PLUGIN, nullptr)));
  }

  const std::vector<Picture> frames_ = DemoFrames(kSize, kFps, kFrames);
};

TEST_F(Element, FindsTheObjectsInAnyRawFormat) {
  const cv::Mat truth = DemoScene(kSize).TrueMask((kFrames - 1.0) / kFps);
  ASSERT_GT(cv::countNonZero(truth), 0);
  for (const char* format : {"I420", "NV12", "YUY2", "BGRx", "I420_10LE"}) {
    Harness harness(fmt::format("videoconvert ! video/x-raw,format={} ! rankmask", format));
    BufferHandle mask;
    for (const Picture& frame : frames_) mask = harness.Push(frame);
    EXPECT_GT(Overlap(harness.Image(mask), truth), 0.6) << format;
    EXPECT_EQ(GST_BUFFER_PTS(mask.get()), (kFrames - 1) * GST_SECOND / kFps);
  }
}

TEST_F(Element, PassesFramesThroughWithTheBoxesOfItsMasks) {
  Harness masks("rankmask");
  Harness boxes("rankmask pass-through=true");
  size_t count = 0;
  for (const Picture& frame : frames_) {
    ComponentFinder finder;
    finder.Find(BitMask::FromImage(masks.Image(masks.Push(frame))));
    std::vector<cv::Rect> expected;
    for (const Component& component : finder.components()) expected.push_back(component.box);

    const BufferHandle passed = boxes.Push(frame);
    ASSERT_EQ(cv::norm(boxes.Image(passed), frame.y), 0);
    std::vector<cv::Rect> regions;
    while (const auto* region = gst_buffer_get_video_region_of_interest_meta_id(
               passed.get(), static_cast<int>(regions.size()))) {
      EXPECT_STREQ(g_quark_to_string(region->roi_type), "foreground");
      regions.emplace_back(region->x, region->y, region->w, region->h);
    }
    ASSERT_THAT(regions, ::testing::UnorderedElementsAreArray(expected));
    count += regions.size();
  }
  EXPECT_GT(count, 0);
}

TEST_F(Element, FollowsNewSettingsAndANewSizeWhilePlaying) {
  Harness harness("rankmask");
  for (int i = 0; i < kFrames - 2; ++i) harness.Push(frames_[i]);
  EXPECT_GT(cv::countNonZero(harness.Image(harness.Push(frames_[kFrames - 2]))), 0);
  harness.Set("ignore", "0,0 1,0 1,1 0,1");
  EXPECT_EQ(cv::countNonZero(harness.Image(harness.Push(frames_.back()))), 0);
  const cv::Size odd(161, 121);
  EXPECT_EQ(harness.Image(harness.Push(DemoScene(odd).Render(0))).size(), odd);
}

TEST_F(Element, NamesABadSetting) {
  const GstHandle<GstElement> pipeline(
      gst_parse_launch("videotestsrc ! rankmask max-rank=99 ! fakesink", nullptr));
  EXPECT_EQ(gst_element_set_state(pipeline.get(), GST_STATE_PLAYING), GST_STATE_CHANGE_FAILURE);
  const MessageHandle message(
      gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline.get()), GST_MESSAGE_ERROR));
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  ASSERT_TRUE(message);
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(message.get(), &error, nullptr);
  EXPECT_THAT(error->message, ::testing::HasSubstr("max_rank is 99; use 0 to"));
}

TEST_F(Element, GivesTheMasksOfTheRunCommand) {
  const TempFolder folder;
  WriteClip(folder / "in.mp4", frames_, kFps);
  Process run({RANKMASK_PROGRAM, "run", folder / "in.mp4", "--masks", folder / "masks"});
  ASSERT_EQ(run.Wait(), 0) << run.err();

  const std::string text =
      fmt::format("filesrc location={} ! decodebin ! rankmask ! appsink name=out sync=false",
                  folder / "in.mp4");
  const GstHandle<GstElement> pipeline(gst_parse_launch(text.c_str(), nullptr));
  const GstHandle<GstElement> out(gst_bin_get_by_name(GST_BIN(pipeline.get()), "out"));
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  int count = 0;
  int foreground = 0;
  while (const SampleHandle sample{
      gst_app_sink_try_pull_sample(GST_APP_SINK(out.get()), 60 * GST_SECOND)}) {
    const cv::Mat mask =
        FirstPlane(gst_sample_get_buffer(sample.get()), gst_sample_get_caps(sample.get()));
    const std::string file = folder / fmt::format("masks/bin{:06}.png", ++count);
    EXPECT_EQ(cv::norm(mask, ReadImageAtFullDepth(file)->y), 0) << file;
    foreground += cv::countNonZero(mask);
  }
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  EXPECT_EQ(count, kFrames);
  EXPECT_GT(foreground, 0);
}

}  // namespace
}  // namespace rankmask
