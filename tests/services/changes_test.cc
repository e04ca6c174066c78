#include "services/fleet/changes.h"

#include "tests/services/support/server_test.h"
#include "tests/support/clips.h"

namespace rankmask {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Changing : public ServerTest {
 protected:
  std::string Setting(const std::string& key) { return client_->Camera("yard").settings().at(key); }
  bool Exists(const std::string& name) { return client_->Camera(name).name() == name; }
};

TEST_F(Changing, AnOverrideOutlastsReloadsAndRestartsUntilCleared) {
  Start(Yard() + "    max_fps: 40\n");
  ASSERT_THAT(client_->Update("yard", {{"max_fps", "30"}}), Succeeds());
  const std::string edited = Yard() + "    max_fps: 20\n    max_width: 500\n";
  ASSERT_TRUE(Reload(edited).ok());
  EXPECT_EQ(Setting("max_fps"), "30");
  EXPECT_EQ(Setting("max_width"), "500");
  Start(edited);
  EXPECT_EQ(Setting("max_fps"), "30");
  EXPECT_THAT(client_->Camera("yard").overridden(), ElementsAre("max_fps"));

  ASSERT_THAT(client_->Update("yard", {}, {"max_fps"}), Succeeds());
  EXPECT_EQ(Setting("max_fps"), "20");
  EXPECT_THAT(client_->Camera("yard").overridden(), IsEmpty());
}

TEST_F(Changing, AddedAndRemovedCamerasStaySo) {
  Start(Yard());
  EXPECT_THAT(client_->Add("yard", {{"source", kSmallDemo}}), Fails(grpc::ALREADY_EXISTS, "yard"));
  ASSERT_THAT(client_->Add("gate", {{"source", kSmallDemo}}), Succeeds());
  ASSERT_THAT(client_->Call(&Stub::RemoveCamera, "name: 'yard'"), Succeeds());
  EXPECT_THAT(client_->Get("/metrics").body,
              testing::AllOf(HasSubstr("gate"), Not(HasSubstr("yard"))));
  ASSERT_TRUE(Reload(Yard()).ok());
  EXPECT_FALSE(Exists("yard"));
  Start(Yard());
  EXPECT_FALSE(Exists("yard"));
  EXPECT_TRUE(client_->Camera("gate").added_by_api());

  ASSERT_THAT(client_->Add("yard", {}), Succeeds());
  EXPECT_EQ(Setting("source"), kSmallDemo);
  ASSERT_THAT(client_->Call(&Stub::RemoveCamera, "name: 'gate'"), Succeeds());
  Start(Yard());
  EXPECT_FALSE(Exists("gate"));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "state/gate.model"));
}

TEST_F(Changing, ABadChangeChangesNothing) {
  Start(Yard());
  EXPECT_THAT(client_->Update("yard", {{"max_fps", "9"}, {"solver.max_rank", "99"}}),
              Fails(grpc::INVALID_ARGUMENT, "solver.max_rank is 99; use 0 to 8"));
  EXPECT_THAT(client_->Update("yard", {}, {"max_fsp"}), Fails(grpc::INVALID_ARGUMENT, "max_fps"));
  EXPECT_THAT(client_->Update("no", {}), Fails(grpc::NOT_FOUND, "no camera"));
  EXPECT_THAT(client_->Add("a", {}), Fails(grpc::INVALID_ARGUMENT, "source is missing"));
  EXPECT_THAT(client_->Add("../a", {{"source", kSmallDemo}}),
              Fails(grpc::INVALID_ARGUMENT, "name"));
  EXPECT_EQ(Setting("max_fps"), "0");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "state/cameras.state"));
}

TEST_F(Changing, AReloadKeepsModelsAndSubscribersAndABadOneKeepsAll) {
  Start(Yard() + "  old: " + kSmallDemo);
  ASSERT_TRUE(client_->Reaches("yard", v1::CAMERA_STATE_TRACKING));
  ResultReader stream = client_->Subscribe("cameras: 'yard'");
  const v1::Result before = stream.NextResult();

  EXPECT_FALSE(Reload(Yard() + "    max_fps: -1\n").ok());
  EXPECT_TRUE(Exists("old"));
  EXPECT_EQ(client_->Metric("rankmask_config_last_reload_successful"), 0);
  ASSERT_TRUE(Reload(Yard() + "  new: " + kSmallDemo).ok());
  EXPECT_EQ(client_->Metric("rankmask_config_last_reload_successful"), 1);
  EXPECT_EQ(client_->Metric("rankmask_config_reload_failures_total"), 1);
  EXPECT_FALSE(Exists("old"));
  EXPECT_TRUE(Exists("new"));

  const uint64_t reloaded = client_->Subscribe("cameras: 'yard'").NextResult().sequence();
  for (v1::Result next; next.sequence() <= reloaded;) {
    next = stream.NextResult();
    ASSERT_EQ(next.epoch(), before.epoch());
    ASSERT_EQ(next.state(), v1::CAMERA_STATE_TRACKING);
  }
}

TEST_F(Changing, AnOverrideThatClashesWithANewConfigCanStillBeCleared) {
  Start(Yard() + "    solver: {window_length: 32, window_hop: 4}\n");
  ASSERT_THAT(client_->Update("yard", {{"solver.window_hop", "30"}}), Succeeds());
  Start(Yard() + "    solver: {window_length: 8, window_hop: 4}\n");
  EXPECT_EQ(Setting("solver.window_hop"), "4");
  EXPECT_THAT(client_->Update("yard", {}, {"solver.window_hop"}), Succeeds());
}

TEST_F(Changing, AModelOutlastsARestartUntilItIsReset) {
  Start(Yard());
  ASSERT_TRUE(client_->Reaches("yard", v1::CAMERA_STATE_TRACKING));
  ASSERT_THAT(client_->Call(&Stub::FreezeModel, "name: 'yard' frozen: true"), Succeeds());
  // At one frame a second, a new model would be learning for long.
  Start(Yard() + "    max_fps: 1\n");
  ResultReader stream = client_->Subscribe("");
  const v1::Result first = stream.NextResult();
  EXPECT_EQ(first.state(), v1::CAMERA_STATE_TRACKING);
  EXPECT_TRUE(client_->Camera("yard").frozen());

  ASSERT_THAT(client_->Call(&Stub::ResetModel, "name: 'yard'"), Succeeds());
  const auto next =
      stream.Until([&](const auto& one) { return one.result().epoch() > first.epoch(); });
  EXPECT_EQ(next.result().state(), v1::CAMERA_STATE_LEARNING);
}

TEST_F(Changing, StartsDespiteDamagedState) {
  folder_.Write("state/cameras.state", "junk");
  folder_.Write("state/yard.model", StateFileHeader(kModelFile, "not a model") + "not a model");
  Start(Yard());
  EXPECT_TRUE(client_->Reaches("yard", v1::CAMERA_STATE_TRACKING));
  EXPECT_EQ(client_->Metric("rankmask_state_files_set_aside_total"), 2);
  EXPECT_EQ(folder_.Read("state/cameras.state.set-aside-1"), "junk");
}

TEST_F(Changing, TheApiNamesOnlyFilesInAllowedFolders) {
  folder_.Write("clips/keep", "");
  folder_.Write("clips-private/a.mp4", "");
  WriteClip(folder_ / "clips/a.mp4", DemoFrames({160, 96}, 25, 10), 25);
  std::filesystem::create_directory_symlink(folder_ / "clips-private", folder_ / "clips/link");
  Start("server: {allowed_folders: [clips/]}");
  for (const std::string& path :
       {folder_ / "clips-private/a.mp4", folder_ / "clips/../clips-private/a.mp4",
        folder_ / "clips/link/a.mp4", folder_ / "clips/none/../link/a.mp4",
        "file://" + folder_ / "clips/%2e%2e/clips-private/a.mp4", " " + folder_ / "config.yaml",
        std::string("/dev/video0"), std::string("a.mp4")}) {
    EXPECT_THAT(client_->Add("a", {{"source", path}}),
                Fails(grpc::PERMISSION_DENIED, "allowed_folders"))
        << path;
  }
  for (const char* key : {"background", "tls_ca_file"}) {
    EXPECT_THAT(client_->Add("a", {{"source", kSmallDemo}, {key, folder_ / "config.yaml"}}),
                Fails(grpc::PERMISSION_DENIED, key));
  }
  ASSERT_THAT(client_->Add("a", {{"source", folder_ / "clips/a.mp4"}}), Succeeds());
  EXPECT_EQ(client_->Subscribe("").NextResult().width(), 160);
  ASSERT_TRUE(Reload("cameras:").ok());
  EXPECT_FALSE(Exists("a"));
}

TEST_F(Changing, SendingBackWhatWasShownKeepsThePassword) {
  Start("cameras: {yard: {source: 'rtsp://u:one@127.0.0.1:1/a?key=two', password: three}}");
  EXPECT_THAT(
      client_->Update("yard", {{"source", Setting("source")}, {"password", Setting("password")}}),
      Succeeds());
  EXPECT_THAT(client_->Camera("yard").overridden(), IsEmpty());
}

TEST(ApplyChange, TheConfigsPasswordStaysWithItsHost) {
  Config config;
  config.defaults.input.password = "secret";
  config.cameras["yard"] = config.defaults;
  config.cameras["yard"].source = "rtsp://camera.test/main";
  const auto password = [&](const std::string& name, const std::string& source) {
    return ApplyChange(config, name, {{{"source", source}}}).value().input.password;
  };
  EXPECT_EQ(password("yard", "rtsp://camera.test/sub"), "secret");
  EXPECT_EQ(password("yard", "rtsp://camera.test.other.test/main"), "");
  EXPECT_EQ(password("new", "rtsp://other.test/main"), "");
}

}  // namespace
}  // namespace rankmask
