#include "services/config/config.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>

#include "services/config/config_file.h"
#include "services/state/files.h"
#include "tests/support/temp_folder.h"

namespace rankmask {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kExample = R"(server:
  grpc: "[::1]:7000"
  allowed_folders: [clips, /srv/video]
defaults:
  max_fps: 5
  solver:
    sensitivity: 0.7
cameras:
  yard: &outdoor
    source: rtsp://127.0.0.1/yard
    password: "p@ss #1 %:/"
    solver:
      hold_seconds: never
      ignore:
        - [[0, 0], [0.5, 0], [0.5, 0.5]]
        - 1,1 0.5,1 1,0.5
    zones:
      file: [[0, 0], [1, 0], [1, 1]]
  gate:
    <<: *outdoor
    source: rtsp://127.0.0.1/gate
    max_fps: 10
  007: clips/café.mp4
)";

class ConfigTest : public testing::Test {
 protected:
  absl::StatusOr<Config> Load(const std::string& yaml, std::vector<std::string> cameras = {},
                              std::vector<std::string> assignments = {}) {
    return LoadConfig({folder_.Write("c.yaml", yaml), std::move(cameras), std::move(assignments)});
  }

  std::string Error(const std::string& yaml) { return std::string(Load(yaml).status().message()); }

  TempFolder folder_;
};

TEST_F(ConfigTest, LaysCamerasOverDefaults) {
  const Config config = Load(kExample).value();
  EXPECT_EQ(config.server.start.grpc, (HostPort{"::1", 7000}));
  EXPECT_THAT(config.server.allowed_folders, ElementsAre(folder_ / "clips", "/srv/video"));
  const CameraOptions& yard = config.cameras.at("yard");
  EXPECT_EQ(yard.input.password, "p@ss #1 %:/");
  EXPECT_EQ(yard.max_fps, 5);
  EXPECT_EQ(yard.solver.sensitivity, 0.7);
  EXPECT_TRUE(std::isinf(yard.solver.hold_seconds));
  EXPECT_THAT(yard.solver.ignore, ElementsAre(Polygon{{0, 0}, {0.5, 0}, {0.5, 0.5}},
                                              Polygon{{1, 1}, {0.5, 1}, {1, 0.5}}));
  EXPECT_THAT(yard.zones, ElementsAre(Zone{"file", {{0, 0}, {1, 0}, {1, 1}}}));

  CameraOptions gate = yard;
  gate.source = "rtsp://127.0.0.1/gate";
  gate.max_fps = 10;
  EXPECT_EQ(config.cameras.at("gate"), gate);
  EXPECT_EQ(config.cameras.at("007").source, folder_ / "clips/café.mp4");
}

TEST_F(ConfigTest, ReadsFilesAsEditorsSaveThem) {
  const std::string windows = absl::StrReplaceAll(kExample, {{"\n", "\r\n"}});
  std::string utf16 = "\xFF\xFE";
  for (const char letter : absl::StrReplaceAll(windows, {{"é", "\xE9"}})) utf16 += {letter, '\0'};
  const auto expected = Load(kExample).value().cameras;
  for (const std::string& text :
       {windows, "\xEF\xBB\xBF" + windows, utf16, "---\n" + std::string(kExample) + "---\n",
        absl::StrReplaceAll(kExample,
                            {{"\n", "  \n"}, {"solver", "Solver"}, {"never", "NEVER"}})}) {
    EXPECT_EQ(Load(text).value().cameras, expected);
  }
  EXPECT_TRUE(Load("# nothing yet\n").value().cameras.empty());
}

TEST_F(ConfigTest, FlagsLieOverTheFile) {
  const Config config =
      Load(kExample, {"yard=demo://?fps=5"}, {"max_fps=2", "server.http=localhost:1"}).value();
  EXPECT_EQ(config.cameras.at("yard").source, "demo://?fps=5");
  EXPECT_EQ(config.cameras.at("yard").max_fps, 2);
  EXPECT_EQ(config.server.start.http, (HostPort{"localhost", 1}));
  EXPECT_FALSE(Load("cameras:", {"a=demo://", "a=demo://"}).ok());
}

TEST_F(ConfigTest, TakesSecretsFromVariablesAndFiles) {
  setenv("CONFIG_TEST_PASSWORD", "a@b#c", 1);
  folder_.Write("token",
                "\xEF\xBB\xBF"
                "0123456789abcdef\r\n");
  const Config config = Load(
                            "server: {admin_token: {file: token}}\n"
                            "defaults: {password: {env: CONFIG_TEST_PASSWORD}}")
                            .value();
  EXPECT_EQ(config.server.admin_token, "0123456789abcdef");
  EXPECT_EQ(config.defaults.input.password, "a@b#c");
}

TEST_F(ConfigTest, ErrorsNameTheLineTheKeyAndWhatIsAllowed) {
  const std::string yard = "cameras:\n  yard:\n    source: demo://\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {yard + "    solver:\n      max_rank: 99",
       ":5: cameras.yard.solver.max_rank is 99; use 0 to 8"},
      {yard + "    max_fsp: 1",
       ":4: cameras.yard.max_fsp is not a setting; the nearest is max_fps"},
      {yard + "    sensitivity: 1", "the nearest is solver.sensitivity"},
      {yard + "    solver: {window_hop: 30}", ":4: cameras.yard.solver.window_hop is 30; use 1 to"},
      {yard + "    source: demo://", ":4: source in cameras.yard is given twice, first on line 3"},
      {yard + "    solver: {max_rank: 1}\n    solver.max_rank: 2",
       ":5: cameras.yard.solver.max_rank is given twice"},
      {yard + "  yard: demo://", ":4: yard in cameras is given twice"},
      {yard + "    background: none.png", ":4: cameras.yard.background"},
      {yard + "    password: #1", ":4: cameras.yard.password has no value; put it in quotes"},
      {yard + "    password: {env: CONFIG_TEST_UNSET}", "CONFIG_TEST_UNSET, which is not set"},
      {yard + "---\ndefaults: {}", ":5: a second document"},
      {yard + "\tmax_fps: 1", ":4: this is not YAML"},
      {"cameras:\n  yard:\n    max_fps: 1", ":2: cameras.yard.source is missing"},
      {"cameras:\n  yard: ftp://host/a", ":2: cameras.yard.source is wrong"},
      {"cameras:\n  - yard", ":1: cameras needs lines of the form"},
      {"cameras:\n  ../up: demo://", ":2: a camera's name is"},
      {"camera:", ":1: camera is not a section; use server, defaults or cameras"},
      {"server:\n  http: 8080", ":2: server.http is 8080; use HOST:PORT"},
      {"server:\n  http: 0.0.0.0:8080", ":2: server.http is 0.0.0.0:8080, which other machines"},
      {"server:\n  tls_key: k.pem", "server.tls_certificate is missing"},
      {"server: {max_cameras: 1}\ncameras: {a: 'demo://', b: 'demo://'}", "max_cameras is 1"},
      {"defaults: &a {<<: *a}", "merges itself"},
      {",", ":1: "},
      {"\n", "c.yaml is empty"},
  };
  for (const auto& [yaml, expected] : cases) EXPECT_THAT(Error(yaml), HasSubstr(expected)) << yaml;
}

TEST_F(ConfigTest, OtherAddressesNeedATokenOrAnOptOut) {
  EXPECT_FALSE(Load("server: {grpc: '[::]:1'}").ok());
  EXPECT_TRUE(Load("server: {grpc: '[::]:1', read_token: 0123456789abcdef}").ok());
  EXPECT_TRUE(Load("server: {grpc: '[::]:1', allow_unauthenticated: true}").ok());
}

TEST_F(ConfigTest, NoErrorShowsASecret) {
  setenv("CONFIG_TEST_SECRET", "hunter2", 1);
  for (const char* yaml :
       {"server: {read_token: hunter2}", "defaults: {max_fps: {env: CONFIG_TEST_SECRET}}",
        "defaults: {password:hunter2}", "defaults: {password: !hunter2 }",
        "defaults: {password: @hunter2}", "defaults: {password: *hunter2}",
        "cameras:\n  rtsp://u:hunter2@host/a: x", "cameras: {a: 'rtps://u:hunter2@host/a'}",
        "cameras: {a: 'rtsp://u:hunter2#@host/a'}", "cameras: {a: 'ftp://host/a?key=hunter2'}"}) {
    EXPECT_THAT(Error(yaml), AllOf(HasSubstr("c.yaml:"), Not(HasSubstr("hunter2")))) << yaml;
  }
  for (const char* flag : {"rtsp://u:hunter2@host/a", "rtsp://u:hunter2@host/a?b=c"}) {
    EXPECT_THAT(Load("cameras:", {flag}).status().ToString(),
                AllOf(HasSubstr("INVALID"), Not(HasSubstr("hunter2"))));
  }
}

template <typename Options>
std::string TableOf(const std::vector<Setting<Options>>& settings) {
  std::string table = "| key | default | allowed | meaning |\n|---|---|---|---|\n";
  for (const Setting<Options>& setting : settings) {
    const std::string value = setting.get({});
    table += fmt::format("| `{}` | {} | {} | {} |\n", setting.key,
                         value.empty() ? "" : "`" + value + "`", setting.allowed, setting.help);
  }
  return table + "\n";
}

// RANKMASK_UPDATE_DOCS=1 rewrites the tables.
TEST(SettingsPage, HoldsTheTablesAndAValidExample) {
  const std::string path = RANKMASK_SOURCE_DIR "/docs/settings.md";
  const std::string page = ReadFile(path, kMaxConfigBytes).value();
  std::string expected = page;
  size_t start = 0;
  for (const std::string& table : {TableOf(CameraSettings()), TableOf(ServerSettings())}) {
    start = expected.find("| key |", start + 1);
    expected.replace(start, expected.find("\n\n", start) + 2 - start, table);
  }
  if (std::getenv("RANKMASK_UPDATE_DOCS") != nullptr) std::ofstream(path) << expected;
  EXPECT_TRUE(ReadFile(path, kMaxConfigBytes).value() == expected)
      << "docs/settings.md is stale; run this test with RANKMASK_UPDATE_DOCS=1";

  const TempFolder folder;
  folder.Write("admin.token", "0123456789abcdef");
  setenv("CAMERA_PASSWORD", "secret", 1);
  start = page.find("```yaml\n") + 8;
  const std::string example = page.substr(start, page.find("```", start) - start);
  EXPECT_EQ(LoadConfig({folder.Write("c.yaml", example), {}, {}}).status(), absl::OkStatus());
}

}  // namespace
}  // namespace rankmask
