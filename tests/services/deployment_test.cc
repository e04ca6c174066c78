#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "services/access/own_token.h"
#include "services/config/config_file.h"
#include "services/replicas/file_watch.h"
#include "services/replicas/placement.h"
#include "services/state/files.h"
#include "tests/support/temp_folder.h"

namespace rankmask {
namespace {

TEST(OwnerOf, SharesEvenlyAndMovesCamerasOnlyToTheNewReplica) {
  constexpr int kCameras = 10'000;
  for (const int replicas : {1, 2, 3, 9, 19}) {
    std::vector<int> shares(replicas + 1);
    for (int number = 0; number < kCameras; ++number) {
      const std::string name = fmt::format("camera-{}", number);
      const int owner = OwnerOf(name, replicas + 1);
      ASSERT_THAT(owner, ::testing::AnyOf(OwnerOf(name, replicas), replicas));
      ++shares[owner];
    }
    const double even = 1.0 * kCameras / (replicas + 1);
    for (const int share : shares) EXPECT_NEAR(share, even, 4 * std::sqrt(even));
  }
}

TEST(OwnerOf, StaysTheSameInEveryRelease) {
  EXPECT_EQ(OwnerOf("yard", 1000), 705);
  EXPECT_EQ(OwnerOf("gate", 1000), 563);
}

TEST(FileWatch, WaitsUntilAChangeHasSettled) {
  const TempFolder folder;
  FileWatch watch(folder.Write("config", "a"));
  EXPECT_FALSE(watch.HasChanged());
  folder.Write("config", "");
  EXPECT_FALSE(watch.HasChanged());
  folder.Write("config", "bb");
  EXPECT_FALSE(watch.HasChanged());
  EXPECT_TRUE(watch.HasChanged());
  EXPECT_FALSE(watch.HasChanged());
}

TEST(OwnToken, IsRandomKeptAndNeverReplacesAGivenOne) {
  const auto supply = [](const std::string& folder, const std::string& read_token = "") {
    ServerOptions options;
    options.start.make_token = true;
    options.read_token = read_token;
    EXPECT_EQ(OwnToken().Supply(folder, options), absl::OkStatus());
    return options.admin_token;
  };
  const TempFolder folder;
  const std::string token = supply(folder.path());
  EXPECT_THAT(token, ::testing::MatchesRegex("[0-9a-f]{32}"));
  EXPECT_EQ(supply(folder.path()), token);
  EXPECT_NE(supply(""), token);
  EXPECT_EQ(supply(folder.path(), "0123456789abcdef"), "");
}

std::string Comment(const std::string& text) {
  constexpr size_t kColumns = 100;
  std::string comment = "  ##";
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (comment.size() - (comment.rfind('\n') + 1) + word.size() >= kColumns) comment += "\n  ##";
    comment += " " + word;
  }
  return comment + "\n";
}

// With `live`, the settings that have a default are not commented out.
template <typename Options>
std::string Section(const std::vector<Setting<Options>>& settings, bool live) {
  std::string section;
  for (const Setting<Options>& setting : settings) {
    if (setting.key == "source") continue;
    const std::string value = setting.get({});
    section += fmt::format(
        "{}  {}{}:{}{}\n\n", Comment(setting.help + " Takes " + setting.allowed + "."),
        live && !value.empty() ? "" : "#", setting.key, value.empty() ? "" : " ", value);
  }
  return section;
}

std::string PackagedConfig(bool live) {
  return fmt::format(
      "## The config of the rankmask service. Each #setting shows its default.\n"
      "## After a change: systemctl reload rankmask\n\n"
      "cameras:\n"
      "  ## NAME: SOURCE, or a name with a source and any of the defaults under it.\n"
      "  ## gate: rtsp://192.0.2.10/stream1\n"
      "  ## yard: {{source: rtsp://192.0.2.11/stream1, max_fps: 10}}\n\n"
      "defaults:\n{}server:\n{}",
      Section(CameraSettings(), live), Section(ServerSettings(), live));
}

// RANKMASK_UPDATE_DOCS=1 rewrites the file.
TEST(SettingsPageForDebian, ShowsTheDefaults) {
  const std::string path = RANKMASK_SOURCE_DIR "/deploy/debian/rankmask.yaml";
  std::string expected = PackagedConfig(false);
  expected.pop_back();
  if (std::getenv("RANKMASK_UPDATE_DOCS") != nullptr) std::ofstream(path) << expected;
  EXPECT_TRUE(ReadFile(path, kMaxConfigBytes).value() == expected)
      << path << " is stale; run this test with RANKMASK_UPDATE_DOCS=1";

  const TempFolder folder;
  for (const std::string& file : {path, folder.Write("live.yaml", PackagedConfig(true))}) {
    const absl::StatusOr<Config> config = LoadConfig({file, {}, {}});
    ASSERT_EQ(config.status(), absl::OkStatus());
    EXPECT_TRUE(config->cameras.empty());
    EXPECT_TRUE(config->defaults == CameraOptions());
    for (const Setting<ServerOptions>& setting : ServerSettings()) {
      EXPECT_EQ(setting.get(config->server), setting.get({})) << setting.key;
    }
  }
}

}  // namespace
}  // namespace rankmask
