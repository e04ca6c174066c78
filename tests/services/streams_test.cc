#include <set>

#include "pipeline/codecs/coco_rle.h"
#include "pipeline/codecs/packed_bits.h"
#include "pipeline/image_file.h"
#include "tests/services/support/server_test.h"
#include "tests/support/mjpeg_server.h"

namespace rankmask {
namespace {

constexpr const char* kSubscribers = R"(rankmask_subscribers{camera="yard"})";
constexpr const char* kMissed = R"(rankmask_subscriber_results_dropped_total{camera="yard"})";

class Streams : public ServerTest {
 protected:
  cv::Mat Decode(const std::string& bytes) {
    return ReadImage(folder_.Write("image", bytes)).value().y;
  }
};

auto IsEvent(v1::EventKind kind, const std::string& zone = "") {
  return [=](const v1::WatchEventsResponse& response) {
    return response.event().kind() == kind && response.event().zone() == zone;
  };
}

v1::Result ResultNumbered(ResultReader& stream, uint64_t sequence) {
  return stream.Until([&](const auto& next) { return next.result().sequence() >= sequence; })
      .result();
}

TEST_F(Streams, EveryFormHoldsTheSameMask) {
  Start(Yard() + "    zones: {all: '0,0 1,0 1,1 0,1'}\n");
  ResultReader rle = client_->Subscribe("only_motion: true options {frame: true crops: true}");
  ResultReader bits = client_->Subscribe("options {mask_format: MASK_FORMAT_PACKED_BITS}");
  ResultReader png = client_->Subscribe("options {mask_format: MASK_FORMAT_PNG}");
  v1::Result result;
  v1::Result packed = bits.NextResult();
  v1::Result pictured = png.NextResult();
  do {
    result = rle.NextResult();
    if (packed.sequence() < result.sequence()) packed = ResultNumbered(bits, result.sequence());
    if (pictured.sequence() < result.sequence()) pictured = ResultNumbered(png, result.sequence());
  } while (packed.sequence() != result.sequence() || pictured.sequence() != result.sequence());

  const cv::Size size(160, 96);
  const BitMask mask = DecodeCocoRle(result.mask().coco_rle(), size).value();
  EXPECT_EQ(UnpackBits(packed.mask().packed_bits(), size).value(), mask);
  EXPECT_EQ(BitMask::FromImage(Decode(pictured.mask().png())), mask);
  EXPECT_EQ(Decode(result.frame_jpeg()).size(), size);
  EXPECT_EQ(packed.frame_jpeg(), "");

  ASSERT_GT(result.boxes_size(), 0);
  int64_t area = 0;
  for (const v1::Box& box : result.boxes()) area += box.area();
  EXPECT_EQ(area, mask.Count());
  EXPECT_EQ(Decode(result.boxes(0).crop_jpeg()).cols, result.boxes(0).width());
  EXPECT_NEAR(result.zones(0).foreground_ratio() * size.area(), static_cast<double>(area), 0.5);
  EXPECT_NEAR(result.source_seconds() * 50 + 1, static_cast<double>(result.sequence()), 1e-6);
  EXPECT_FALSE(
      client_->Subscribe("options {mask_format: MASK_FORMAT_NONE}").NextResult().has_mask());
}

TEST_F(Streams, GivesTheLatestResultFrameAndBackground) {
  Start(Yard() + "  dead: " + kDeadCamera);
  ASSERT_TRUE(client_->Reaches("yard", v1::CAMERA_STATE_TRACKING));
  v1::GetLatestResultResponse latest;
  v1::GetFrameResponse frame;
  v1::GetBackgroundResponse background;
  EXPECT_THAT(client_->Call(&Stub::GetLatestResult, "name: 'yard'", &latest), Succeeds());
  EXPECT_THAT(client_->Call(&Stub::GetFrame, "name: 'yard' max_width: 80", &frame), Succeeds());
  EXPECT_THAT(client_->Call(&Stub::GetBackground, "name: 'yard'", &background), Succeeds());
  EXPECT_TRUE(DecodeCocoRle(latest.result().mask().coco_rle(), {160, 96}).ok());
  EXPECT_EQ(Decode(frame.jpeg()).size(), cv::Size(80, 48));
  EXPECT_EQ(Decode(background.jpeg()).size(), cv::Size(160, 96));
  EXPECT_THAT(client_->Call(&Stub::GetFrame, "name: 'dead'"), Fails(grpc::UNAVAILABLE, "no frame"));
}

TEST_F(Streams, FollowsChosenCamerasOrAll) {
  Start(Yard());
  EXPECT_THAT(client_->Subscribe("cameras: ['yard', 'no']").End(), Fails(grpc::NOT_FOUND, "no"));
  EXPECT_THAT(client_->Subscribe("max_fps: nan").End(), Fails(grpc::INVALID_ARGUMENT, "max_fps"));
  ResultReader all = client_->Subscribe("");
  ResultReader yard = client_->Subscribe("cameras: 'yard'");
  all.NextResult();
  ASSERT_THAT(client_->Add("gate", {{"source", kSmallDemo}}), Succeeds());
  all.Until([](const auto& next) { return next.result().camera() == "gate"; });
  for (int i = 0; i < 20; ++i) EXPECT_EQ(yard.NextResult().camera(), "yard");

  ASSERT_THAT(client_->Call(&Stub::RemoveCamera, "name: 'yard'"), Succeeds());
  EXPECT_THAT(yard.End(), Fails(grpc::NOT_FOUND, "yard was removed"));
  all.Until([](const auto& next) { return next.outage().reason() == "removed"; });
  EXPECT_EQ(all.NextResult().camera(), "gate");

  std::jthread stopper([&] { Stop(); });
  EXPECT_EQ(all.End().error_code(), grpc::UNAVAILABLE);
}

TEST_F(Streams, ASleepingReaderGetsTheNewestResultAndWhatItMissed) {
  Start(Yard());
  ASSERT_TRUE(WaitFor([&] { return client_->Camera("yard").frames_processed() > 0; }));
  FreshReader stream = client_->SubscribeFresh("subscription {cameras: 'yard'} credits: 1");
  const v1::Result first = stream.NextResult();
  v1::GetLatestResultResponse latest;
  ASSERT_TRUE(WaitFor([&] {
    client_->Call(&Stub::GetLatestResult, "name: 'yard'", &latest);
    return latest.result().sequence() > first.sequence() + 20;
  }));
  v1::SubscribeFreshRequest credit;
  credit.set_credits(1);
  stream.reader->WriteLast(credit, {});
  const v1::Result second = stream.NextResult();
  EXPECT_GE(second.sequence(), latest.result().sequence());
  EXPECT_EQ(second.dropped(), second.sequence() - first.sequence() - 1);
  EXPECT_THROW(stream.Next(), std::runtime_error);  // Its credit is spent.
}

TEST_F(Streams, AStalledSubscriberCostsAHundredOthersNothing) {
  Start(Yard());
  Client stalled_client = Connect();
  ResultReader stalled = stalled_client.Subscribe("options {frame: true}");
  ASSERT_TRUE(WaitFor([&] { return client_->Metric(kMissed) > 0; }));

  std::vector<ResultReader> readers;
  readers.reserve(100);
  for (int i = 0; i < 100; ++i) readers.push_back(client_->Subscribe("max_fps: 4"));
  ASSERT_TRUE(WaitFor([&] { return client_->Metric(kSubscribers) == 101; }));
  uint64_t most_dropped = 0;
  for (ResultReader& reader : readers) {
    uint64_t dropped = 0;
    for (int i = 0; i < 5; ++i) dropped += reader.NextResult().dropped();
    most_dropped = std::max(most_dropped, dropped);
  }
  // On a loaded machine the camera itself may lose frames.
  EXPECT_LE(most_dropped, client_->Camera("yard").frames_dropped());

  stalled.Until([](const auto& next) { return next.result().dropped() > 0; });
  readers.clear();
  EXPECT_TRUE(WaitFor([&] { return client_->Metric(kSubscribers) == 1; }));
}

TEST_F(Streams, ADeadCameraNeverLooksQuiet) {
  std::optional<MjpegServer> camera(std::in_place);
  Start("cameras: {yard: '" + camera->url() + "'}");
  ResultReader results = client_->Subscribe("");
  results.NextResult();
  EventReader events = client_->WatchEvents("");
  EXPECT_EQ(events.Next().event().kind(), v1::EVENT_KIND_CAMERA_UP);

  camera->Close();
  EXPECT_NE(events.Until(IsEvent(v1::EVENT_KIND_CAMERA_DOWN)).event().reason(), "");
  EXPECT_FALSE(events.Until(IsEvent(v1::EVENT_KIND_CAMERA_UP)).event().initial());
  camera.reset();
  results.Until([](const auto& next) { return next.has_outage(); });
  ASSERT_TRUE(
      WaitFor([&] { return client_->Metric(R"(rankmask_camera_up{camera="yard"})") == 0; }));
  EXPECT_EQ(client_->Subscribe("").Next().outage().camera(), "yard");
}

TEST_F(Streams, EventsOpenWithHowThingsStand) {
  Start(Yard() + "    zones: {all: '0,0 1,0 1,1 0,1'}\n    motion_end_seconds: 3600\n");
  EventReader early = client_->WatchEvents("");
  early.Until(IsEvent(v1::EVENT_KIND_MOTION_STARTED, "all"));

  EventReader late = client_->WatchEvents("cameras: 'yard'");
  std::multiset<std::string> standing;
  for (auto next = late.Next(); !next.has_heartbeat(); next = late.Next()) {
    EXPECT_TRUE(next.event().initial());
    standing.insert(v1::EventKind_Name(next.event().kind()) + " " + next.event().zone());
  }
  EXPECT_THAT(standing, testing::ElementsAre("EVENT_KIND_CAMERA_UP ", "EVENT_KIND_MOTION_STARTED ",
                                             "EVENT_KIND_MOTION_STARTED all"));
  ASSERT_THAT(client_->Update("yard", {{"zones", ""}}), Succeeds());
  late.Until(IsEvent(v1::EVENT_KIND_MOTION_ENDED, "all"));
  late.Until([](const auto& next) { return next.has_heartbeat(); });
  ASSERT_THAT(client_->Call(&Stub::RemoveCamera, "name: 'yard'"), Succeeds());
  early.Until(IsEvent(v1::EVENT_KIND_CAMERA_REMOVED));
}

}  // namespace
}  // namespace rankmask
