#include <fmt/format.h>
#include <sys/stat.h>

#include <csignal>

#include <opencv2/core.hpp>

#include "pipeline/demo_scene.h"
#include "pipeline/image_file.h"
#include "pipeline/recording.h"
#include "tests/cli/program.h"
#include "tests/support/wait.h"

namespace rankmask {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

constexpr const char* kDemo = "demo://?width=320&height=180&fps=10&seconds=8";
constexpr int kDemoFrames = 80;
const cv::Size kDemoSize(320, 180);

std::string MaskName(int number) { return fmt::format("bin{:06}.png", number); }

std::vector<Frame> FramesOf(const std::string& video) {
  const auto reader = RecordingReader::Open(video).value();
  std::vector<Frame> frames;
  while (std::optional<Frame> frame = reader->Next()) frames.push_back(*std::move(frame));
  return frames;
}

TEST(Program, AnswersVersionAndHelpAndRefusesSlips) {
  EXPECT_THAT(Rankmask({"--version"}).out, ContainsRegex("^rankmask [0-9]+\\.[0-9]+\\.[0-9]+\n$"));
  EXPECT_THAT(Rankmask({"run", "--help"}).out, HasSubstr("--masks"));
  ExpectRefusal({}, "A command is required");
  ExpectRefusal({"run"}, "SOURCE is required");
  ExpectRefusal({"run", "--source=a.mp4"}, "not expected: --source");
  ExpectRefusal({"serve", "rtsp://admin:secret@localhost/a"}, "expected: rtsp://***@localhost/a");
  ExpectRefusal({"run", kDemo, "--threads", "0"}, "--threads");
  ExpectRefusal({"run", kDemo, "--masks", ""}, "the path is empty");
  // Taking these for "none" would drop the masks, the token or TLS without a word.
  for (const char* flag : {"--masks", "--token-file", "--tls-ca"}) {
    ExpectRefusal({"watch", "not a name", flag, ""}, "the path is empty");
  }
  ExpectRefusal({"serve", "--grpc", "no port", "--config", ""}, "the path is empty");
}

TEST(Run, RefusesBadInputInOneLineAndWritesNothing) {
  const TempFolder folder;
  const auto refuses = [&](Arguments arguments, const std::string& cause) {
    arguments.insert(arguments.begin(), {"run", "--masks", folder / "masks"});
    ExpectRefusal(arguments, cause);
    EXPECT_FALSE(std::filesystem::exists(folder / "masks"));
  };
  refuses({folder / "missing.mp4"}, "no such file");
  refuses({kDemo, "--load-model", folder / "two\nlines"}, "two lines");
  refuses({folder.Write("notes.mp4", "This is not a video.\n")}, "not a video");
  refuses({kDemo, "--set", "solver.sensitivty=1"}, "the nearest is solver.sensitivity");
  refuses({kDemo, "--set", "solver.max_rank=99"}, "is 99; use 0 to");
  refuses({kDemo, "--set", "solver.max_rank"}, "KEY=VALUE");
  refuses({kDemo, "--overlay", folder / "out.gif"}, "must end in");
  refuses({kDemo, "--load-model", folder / "notes.mp4"}, "not a rankmask model");
  refuses({kDemo, "--boxes", folder / "log", "--events", folder / "./log"}, "are both");
}

TEST(Run, WritesTheSceneMasksForEveryFrame) {
  const TempFolder folder;
  const std::string video = folder / "Café ! #2 (50%).mp4";
  WriteClip(video, DemoFrames(kDemoSize, 10, kDemoFrames), 10);
  const Json summary = JsonFrom({"run", video, "--masks", folder / "new/masks"});
  EXPECT_EQ(summary["frames"], kDemoFrames);
  EXPECT_EQ(summary["fps"], 10);
  EXPECT_EQ(summary["fps_assumed"], false);
  EXPECT_EQ(ListImages(folder / "new/masks")->size(), kDemoFrames);

  const cv::Mat mask = ReadImage(folder / ("new/masks/" + MaskName(71))).value().y;
  EXPECT_EQ(cv::countNonZero(mask), cv::countNonZero(mask == 255));
  EXPECT_GT(Overlap(mask, DemoScene(kDemoSize).TrueMask(7)), 0.6);
}

TEST(Run, GivesTheSameMasksOnAnyNumberOfThreads) {
  const TempFolder folder;
  for (const char* threads : {"1", "3"}) {
    // Large enough for the engine to share its tiles out.
    JsonFrom({"run", "demo://?width=1280&height=720&fps=10&seconds=5", "--threads", threads,
              "--masks", folder / threads});
  }
  EXPECT_GT(cv::countNonZero(ReadImage(folder / ("1/" + MaskName(50))).value().y), 0);
  for (int number = 1; number <= 50; ++number) {
    EXPECT_TRUE(folder.Read("1/" + MaskName(number)) == folder.Read("3/" + MaskName(number)));
  }
}

TEST(Run, SaysWhichFrameRateItAssumed) {
  const TempFolder folder;
  JsonFrom({"run", kDemo, "--frames", "3", "--masks", folder.path()});
  const Json summary = JsonFrom({"run", folder.path(), "--set", " Assumed_FPS = 7"});
  EXPECT_EQ(summary["fps"], 7);
  EXPECT_EQ(summary["fps_assumed"], true);
}

TEST(Run, ReplacesEarlierOutputsOnlyWhenTold) {
  const TempFolder folder;
  folder.Write(MaskName(9), "earlier");
  folder.Write("binary.png", "not a mask");
  ExpectRefusal({"run", kDemo, "--masks", folder.path()}, "--overwrite");
  for (const char* flag : {"--boxes", "--events", "--overlay", "--save-model"}) {
    ExpectRefusal({"run", kDemo, flag, folder.Write("old.avi", "earlier")}, "--overwrite");
  }
  // Not even --overwrite removes anything for a run that cannot start, or that reads it.
  ExpectRefusal({"run", folder / "missing", "--masks", folder.path(), "--overwrite"}, "missing");
  ExpectRefusal({"run", folder.path(), "--masks", folder / "", "--overwrite"}, "are both");
  EXPECT_EQ(folder.Read(MaskName(9)), "earlier");

  JsonFrom({"run", kDemo, "--frames", "2", "--masks", folder.path(), "--overwrite"});
  EXPECT_TRUE(std::filesystem::exists(folder / MaskName(2)));
  EXPECT_FALSE(std::filesystem::exists(folder / MaskName(9)));
  EXPECT_EQ(folder.Read("binary.png"), "not a mask");
}

TEST(Run, LogsBoxesAndEventsAsJsonLinesOrCsv) {
  const TempFolder folder;
  for (const std::string ending : {".jsonl", ".CSV"}) {
    JsonFrom({"run", kDemo, "--boxes", folder / ("boxes" + ending), "--events",
              folder / ("events" + ending), "--set", "zones=road: 0,0.6 1,0.6 1,1 0,1"});
  }
  const std::vector<std::string> frames = Lines(folder.Read("boxes.jsonl"));
  ASSERT_EQ(frames.size(), kDemoFrames);
  std::vector<std::string> rows = {"frame,seconds,x,y,width,height,area"};
  for (const std::string& line : frames) {
    const Json frame = Json::parse(line);
    EXPECT_TRUE(frame["zones"].contains("road"));
    for (const Json& box : frame["boxes"]) {
      rows.push_back(fmt::format("{},{:.6f},{},{},{},{},{}", frame["frame"].dump(),
                                 frame["seconds"].get<double>(), box["x"].dump(), box["y"].dump(),
                                 box["width"].dump(), box["height"].dump(), box["area"].dump()));
    }
  }
  EXPECT_GT(rows.size(), 50);
  EXPECT_EQ(Lines(folder.Read("boxes.CSV")), rows);

  const std::vector<std::string> events = Lines(folder.Read("events.jsonl"));
  ASSERT_GE(events.size(), 4);
  EXPECT_EQ(Json::parse(events.front())["event"], "motion_started");
  EXPECT_EQ(Json::parse(events.back())["event"], "motion_ended");
  EXPECT_EQ(Lines(folder.Read("events.CSV")).size(), events.size() + 1);
  EXPECT_THAT(folder.Read("events.CSV"), HasSubstr(",motion_started,road,"));
}

TEST(Run, CarriesOnFromASavedModel) {
  const TempFolder folder;
  const std::string model = folder / "models/street";
  const auto first_state = [&](const Arguments& flags) {
    Arguments arguments = {"run", kDemo, "--boxes", "-"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return Json::parse(Lines(Rankmask(arguments).out).at(0))["state"];
  };
  EXPECT_EQ(first_state({"--save-model", model}), "learning");
  EXPECT_EQ(first_state({"--load-model", model, "--save-model", model}), "tracking");

  const std::string saved = folder.Read("models/street");
  ExpectRefusal({"run", "demo://", "--load-model", model, "--save-model", model},
                "for 320x180 frames, not 640x360");
  EXPECT_TRUE(folder.Read("models/street") == saved);
}

TEST(Run, NeverPutsAModelInThePlaceOfAPipeOrADevice) {
  const TempFolder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), S_IRWXU), 0);
  ExpectRefusal({"run", kDemo, "--save-model", folder / "pipe"}, "needs a regular file");
  EXPECT_TRUE(std::filesystem::is_fifo(folder / "pipe"));
}

// Each file was saved from this source in the layout that its name gives. Never replace one.
TEST(Run, OpensTheModelsOfEveryRelease) {
  for (const std::string method : {"tiled", "gosus", "mod-reprocs"}) {
    const Outcome outcome = Rankmask({"run", "demo://?width=64&height=48&fps=10&seconds=1",
                                      "--boxes", "-", "--set", "solver.method=" + method,
                                      "--load-model", RANKMASK_STORED "/" + method + "-1.model"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    const Json first = Json::parse(Lines(outcome.out).at(0));
    EXPECT_EQ(first["state"], "tracking") << method;
    EXPECT_LT(first["foreground_ratio"], 0.25) << method;
  }
}

TEST(Run, DrawsTheMasksOnAVideoOfAnySize) {
  const TempFolder folder;
  for (const char* name : {"a ! b.mp4", "b.MKV", "c.avi"}) {
    JsonFrom(
        {"run", "demo://?width=321&height=181&fps=10&seconds=7.1", "--overlay", folder / name});
    const std::vector<Frame> frames = FramesOf(folder / name);
    ASSERT_EQ(frames.size(), 71) << name;
    EXPECT_NEAR(frames.back().seconds - frames.front().seconds, 7, 0.01);
    const Picture& drawn = frames.back().picture;
    ASSERT_EQ(drawn.size(), cv::Size(322, 182));

    const DemoScene scene({321, 181});
    cv::Mat_<uint8_t> objects(drawn.v.size());
    const cv::Mat truth = scene.TrueMask(7);
    objects.forEach(
        [&](uint8_t& on, const int* at) { on = truth.at<uint8_t>(2 * at[0], 2 * at[1]); });
    const cv::Mat redder = drawn.v - scene.Render(7).v;
    EXPECT_GT(cv::mean(redder, objects)[0], 20);
    EXPECT_LT(cv::mean(redder, ~objects)[0], 5);
  }
}

TEST(Run, ReportsAFullDisk) {
  const TempFolder folder;
  std::filesystem::create_symlink("/dev/full", folder / "full.avi");
  for (const char* flag : {"--boxes", "--events", "--overlay"}) {
    ExpectRefusal({"run", kDemo, flag, folder / "full.avi"}, "No space left");
  }
}

TEST(Run, FinishesItsFilesWhenInterrupted) {
  const TempFolder folder;
  Process run({RANKMASK_PROGRAM, "run", "demo://?width=160&height=90&seconds=86400", "--masks",
               folder.path(), "--overlay", folder / "overlay.mp4"});
  ASSERT_TRUE(WaitFor([&] { return std::filesystem::exists(folder / MaskName(20)); }));
  run.Signal(SIGTERM);
  const Outcome outcome = Finish(run);
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("stopped after"));
  EXPECT_EQ(Json::parse(outcome.out)["frames"], FramesOf(folder / "overlay.mp4").size());
}

TEST(Run, ShowsProgressOnATerminal) {
  const std::string command = fmt::format("'{}' run '{}'", RANKMASK_PROGRAM, kDemo);
  Process terminal({"sh", "-c", R"(script -qec "$0" /dev/null </dev/null)", command});
  EXPECT_THAT(Finish(terminal).out, ContainsRegex("%  [0-9]+ frames"));
  EXPECT_EQ(Rankmask({"run", kDemo}).err, "");
}

TEST(Bench, CountsDecodingInTheCamerasForEachCore) {
  const Json report = JsonFrom({"bench", "--frames", "3", "--json"});
  EXPECT_EQ(report["height"], 1080);
  EXPECT_EQ(report["fps"], 25);
  for (const char* method : {"rankmask", "mog2", "knn"}) {
    const double ms = report[method]["ms"];
    EXPECT_GT(ms, 0);
    EXPECT_NEAR(report[method]["cameras_per_core"], 40 / (ms + report["decode_ms"].get<double>()),
                1e-3);
  }
  EXPECT_THAT(Rankmask({"bench", kDemo, "--frames", "5"}).out, HasSubstr("320x180 at 10 fps"));
  ExpectRefusal({"bench", "missing.mp4"}, "no such file");
}

TEST(Compare, KeepsAFileThatHasTheSheetsDefaultName) {
  const TempFolder folder;
  folder.Write("compare.png", "a user's picture");
  Process compare({"env", "--chdir", folder.path(), RANKMASK_PROGRAM, "compare", kDemo});
  EXPECT_EQ(compare.Wait(), 1);
  EXPECT_THAT(compare.err(), HasSubstr("compare.png exists"));
  EXPECT_EQ(folder.Read("compare.png"), "a user's picture");
}

TEST(Compare, LearnsThatItCannotWriteTheSheetBeforeItSolves) {
  const TempFolder folder;
  ExpectRefusal(
      {"compare", kDemo, "--solvers", "gosus", "--out", folder.Write("file", "") + "/sheet.png"},
      "cannot write");
}

TEST(DemoScript, ShowsMasksAndStopsTheService) {
  Process demo({RANKMASK_DEMO, "demo://", "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"},
               {"RANKMASK=" RANKMASK_PROGRAM});
  EXPECT_TRUE(WaitFor([&] { return demo.out().find("mask 1: 640x360") != std::string::npos; }));
  demo.Signal(SIGTERM);
  const Outcome outcome = Finish(demo);
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.out, ContainsRegex("Dashboard +http://127.0.0.1:[0-9]+"));
  EXPECT_THAT(outcome.err, HasSubstr("stopping"));
}

}  // namespace
}  // namespace rankmask
