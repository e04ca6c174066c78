// Every flag of every command. CLI11 is slow to compile, so no other file includes it.

#include "services/cli/command_line.h"

#include <absl/status/status.h>
#include <CLI/CLI.hpp>

#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "pipeline/address.h"
#include "services/cli/batch/batch_args.h"
#include "services/cli/bench_command.h"
#include "services/cli/eval_command.h"
#include "services/cli/health_command.h"
#include "services/cli/run_command.h"
#include "services/cli/serve_command.h"
#include "services/cli/terminal.h"
#include "services/cli/watch_command.h"

namespace rankmask {
namespace {

constexpr int kFailureExit = 1;
constexpr int kUsageExit = 2;
constexpr int kMaxThreads = 256;
constexpr int kMaxCount = std::numeric_limits<int>::max();

// The program's commands, and the one that the arguments chose.
class Commands {
 public:
  explicit Commands(CLI::App& app) : app_(app) {}

  // `declare` binds the flags to an Args, and `run` receives it.
  template <typename Args>
  void Add(const std::string& name, const std::string& help, void (*declare)(CLI::App&, Args&),
           absl::Status (*run)(const Args&)) {
    const auto args = std::make_shared<Args>();
    CLI::App* command = app_.add_subcommand(name, help);
    declare(*command, *args);
    command->callback([this, args, run] { chosen_ = [args, run] { return run(*args); }; });
  }

  bool has_chosen() const { return chosen_ != nullptr; }
  absl::Status RunChosen() const { return chosen_(); }

 private:
  CLI::App& app_;
  std::function<absl::Status()> chosen_;
};

// A flag that may be given many times, with one value each time.
CLI::Option* AddRepeated(CLI::App& command, const std::string& flag,
                         std::vector<std::string>& values, const std::string& help) {
  return command.add_option(flag, values, help)->allow_extra_args(false);
}

template <typename Number>
CLI::Option* AddNumber(CLI::App& command, const std::string& flag, Number& value,
                       std::type_identity_t<Number> low, std::type_identity_t<Number> high,
                       const std::string& help) {
  return command.add_option(flag, value, help)
      ->check(CLI::Range(low, high).description(""))
      ->type_name(std::is_integral_v<Number> ? "N" : "X");
}

// An empty path is refused: it is what an unset shell variable gives, and it would mean "none".
CLI::Option* AddPath(CLI::App& command, const std::string& flag, const std::string& kind,
                     std::string& path, const std::string& help) {
  return command.add_option(flag, path, help)
      ->check([](const std::string& text) { return text.empty() ? "the path is empty" : ""; })
      ->type_name(kind);
}

void AddSet(CLI::App& command, std::vector<std::string>& assignments) {
  AddRepeated(command, "--set", assignments, "Change a setting; see docs/settings.md")
      ->type_name("KEY=VALUE");
}

// `threads` stays 0 without the flag.
void AddThreads(CLI::App& command, int& threads) {
  AddNumber(command, "--threads", threads, 1, kMaxThreads,
            "Threads to use (default: the CPUs available)");
}

void AddOverwrite(CLI::App& command, bool& overwrite) {
  command.add_flag("--overwrite", overwrite, "Replace what an earlier run wrote");
}

// Flags of serve, watch, check and health.

void DeclareServe(CLI::App& command, ServeArgs& args) {
  AddPath(command, "--config", "FILE.yaml", args.config,
          "Settings and cameras; SIGHUP reads it again");
  AddRepeated(command, "--camera", args.cameras, "A camera, such as yard=rtsp://HOST/PATH")
      ->type_name("NAME=SOURCE");
  command.add_option("--grpc", args.grpc, "Where gRPC listens (default: 127.0.0.1:50051)")
      ->type_name("HOST:PORT");
  command.add_option("--http", args.http, "Where HTTP listens (default: 127.0.0.1:8080)")
      ->type_name("HOST:PORT");
  command
      .add_option("--state-dir", args.state_dir,
                  "Keeps models and API changes, or none (default: ~/.local/state/rankmask)")
      ->type_name("DIR");
  AddSet(command, args.assignments);
  AddThreads(command, args.threads);
}

void DeclareWatch(CLI::App& command, WatchArgs& args) {
  command.add_option("NAME", args.camera, "The camera")->required()->type_name("");
  command.add_option("--server", args.server, "The gRPC address (default: 127.0.0.1:50051)")
      ->type_name("HOST:PORT");
  AddNumber(command, "--count", args.count, 1, kMaxCount, "Stop after this many results");
  AddPath(command, "--masks", "DIR", args.masks, "Write bin000001.png onwards here");
  command.add_flag("--overwrite", args.overwrite, "Replace earlier masks");
  command.add_flag("--rle", args.rle, "Put the mask in each line, as COCO run lengths");
  AddPath(command, "--token-file", "FILE", args.token_file,
          "Holds the token (default: $RANKMASK_TOKEN)");
  command.add_flag("--tls", args.tls, "Use TLS, trusting the system's authorities");
  AddPath(command, "--tls-ca", "FILE", args.tls_ca, "Use TLS, trusting this certificate");
}

void DeclareCheck(CLI::App& command, CheckArgs& args) {
  command.add_option("FILE", args.config, "The YAML config")->required()->type_name("");
}

void DeclareHealth(CLI::App& command, HealthArgs& args) {
  command.add_option("--http", args.http, "The HTTP address (default: 127.0.0.1:8080)")
      ->envname("RANKMASK_HTTP")
      ->type_name("HOST:PORT");
}

// Flags of run, eval and bench.

void DeclareRun(CLI::App& command, RunArgs& args) {
  AddPath(command, "SOURCE", "", args.source, "A video file, a folder of images or a camera")
      ->required();
  AddPath(command, "--masks", "DIR", args.masks, "Write the masks, as bin000001.png onwards");
  AddPath(command, "--boxes", "FILE", args.boxes, "Write boxes as .csv or JSON Lines; - is stdout");
  AddPath(command, "--events", "FILE", args.events, "Write events in the same way");
  AddPath(command, "--overlay", "FILE", args.overlay, "Draw the masks on a .mp4, .mkv or .avi");
  AddPath(command, "--load-model", "FILE", args.load_model, "Start from a saved model");
  AddPath(command, "--save-model", "FILE", args.save_model, "Save the model at the end");
  AddOverwrite(command, args.overwrite);
  AddNumber(command, "--frames", args.frames, 1, kMaxCount, "Stop after this many frames");
  AddSet(command, args.assignments);
  AddThreads(command, args.threads);
}

void DeclareEval(CLI::App& command, EvalArgs& args) {
  command.add_option("CLIP", args.clips, "A labelled clip's folder, or a tree of them")
      ->type_name("")
      ->required();
  CLI::Option* masks =
      AddPath(command, "--masks", "DIR", args.masks, "Score these masks in place of the product's");
  AddRepeated(command, "--peers", args.peers, "Also score OpenCV's mog2, knn or both")
      ->delimiter(',')
      ->transform(CLI::IsMember({"mog2", "knn"}, CLI::ignore_case).description(""))
      ->type_name("NAME,...");
  AddNumber(command, "--every", args.every, 1, kMaxCount, "Take only every Nth frame");
  AddNumber(command, "--scale", args.scale, 0.05, 16, "Scale the clips by this factor")
      ->excludes(masks);
  AddPath(command, "--errors", "DIR", args.error_sheets, "Picture each clip's worst frames");
  AddPath(command, "--error-videos", "DIR", args.error_videos, "Film each clip's errors");
  AddOverwrite(command, args.overwrite);
  command.add_flag("--json", args.json, "Print JSON in place of the table");
  AddNumber(command, "--min-f", args.min_f, 0, 1, "Fail if the mean F is lower");
  AddSet(command, args.assignments);
  AddThreads(command, args.threads);
}

void DeclareBench(CLI::App& command, BenchArgs& args) {
  AddPath(command, "SOURCE", "", args.source, "Video like your cameras' (default: 1080p H.264)");
  AddNumber(command, "--frames", args.frames, 2, kMaxCount, "Frames to time")
      ->capture_default_str();
  command.add_flag("--json", args.json, "Print JSON in place of the table");
  AddSet(command, args.assignments);
}

// Flags of decompose, background and compare.

void AddRange(CLI::App& command, FrameRange& range) {
  AddNumber(command, "--first", range.first, 1, kMaxCount, "Start at this frame, counted from 1");
  AddNumber(command, "--last", range.last, 1, kMaxCount, "End with this frame");
  AddNumber(command, "--every", range.every, 1, kMaxCount, "Use one frame in this many");
}

void AddBatch(CLI::App& command, BatchArgs& args) {
  command
      .add_option("--surrogate", args.surrogate, "The rank surrogate (default: the method's own)")
      ->type_name("NAME");
  AddRepeated(command, "--set", args.assignments, "Change a setting; see docs/batch.md")
      ->type_name("KEY=VALUE");
  AddRange(command, args.range);
  command.add_option("--size", args.size, "Scale the frames to this size")->type_name("WxH");
  command.add_flag("--colour,--color", args.colour, "Use chroma as well as luma");
  AddNumber(command, "--mask-threshold", args.mask_threshold, 0, 255,
            "Grey levels from the background that make a pixel foreground")
      ->capture_default_str();
  AddNumber(command, "--max-memory", args.max_memory_mb, 1, kMaxCount,
            "Megabytes to use at most (default: most of those free)");
  AddOverwrite(command, args.overwrite);
  AddThreads(command, args.threads);
}

void DeclareDecompose(CLI::App& command, DecomposeArgs& args) {
  AddPath(command, "SOURCE", "", args.source, "A video file, a folder of images or a .npy matrix")
      ->required();
  AddPath(command, "--out", "DIR", args.out, "Where to write the frames, or L.npy and S.npy")
      ->required();
  command
      .add_option("--solver", args.solver,
                  "nncrpca (default), ncrpca, ialm, godec, regl1-alm or outlier-pursuit")
      ->type_name("NAME");
  AddBatch(command, args.batch);
}

void DeclareBackground(CLI::App& command, BackgroundArgs& args) {
  AddPath(command, "SOURCE", "", args.source, "A video file or a folder of images")->required();
  AddPath(command, "--out", "FILE.png", args.out, "Where to write the empty scene")->required();
  command
      .add_option("--frame-filter", args.frame_filter,
                  "Finds damaged frames: hrpca (default), dlpca or none")
      ->type_name("NAME");
  AddRange(command, args.range);
  AddOverwrite(command, args.overwrite);
  AddThreads(command, args.threads);
}

void DeclareCompare(CLI::App& command, CompareArgs& args) {
  command.add_option("CLIP", args.clips, "A video, a labelled clip's folder, or a tree of them")
      ->type_name("")
      ->required();
  AddRepeated(command, "--solvers,--solver", args.solvers,
              "Batch or online, each NAME or NAME:SURROGATE (default: all batch solvers)")
      ->delimiter(',')
      ->type_name("NAME,...");
  AddPath(command, "--out", "FILE.png", args.out, "Where to write the contact sheet")
      ->capture_default_str();
  command.add_flag("--json", args.json, "Print a JSON line for each row of the table");
  AddBatch(command, args.batch);
}

void AddCommands(Commands& commands) {
  // The service.
  commands.Add("serve", "Serve the masks of live cameras over gRPC", DeclareServe, ServeCommand);
  commands.Add("watch", "Print a served camera's results", DeclareWatch, WatchCommand);
  commands.Add("check", "Validate a config file", DeclareCheck, CheckCommand);
  commands.Add("health", "Fail unless a server is ready", DeclareHealth, HealthCommand);

  // Recordings.
  commands.Add("run", "Find the foreground in every frame of a recording", DeclareRun, RunCommand);
  commands.Add("eval", "Score masks against labelled clips", DeclareEval, EvalCommand);
  commands.Add("bench", "Measure how many cameras fit on a core", DeclareBench, BenchCommand);

  // Batch methods.
  commands.Add("decompose", "Split a clip or a matrix into low-rank and sparse parts",
               DeclareDecompose, DecomposeCommand);
  commands.Add("background", "Picture the empty scene of a clip", DeclareBackground,
               BackgroundCommand);
  commands.Add("compare", "Tabulate and picture what each solver makes of clips", DeclareCompare,
               CompareCommand);
}

// CLI11 checks for missing arguments first, though a stray word is the likelier cause. That word
// may be a camera's address, password and all.
std::string Explain(const CLI::ParseError& error, const CLI::App& app) {
  if (app.remaining_size(/*recurse=*/true) == 0) return error.what();
  std::vector<std::string> stray = app.remaining_for_passthrough(/*recurse=*/true);
  for (std::string& word : stray) word = RedactAddress(word);
  return CLI::ExtrasError(stray).what();
}

}  // namespace

int RunCommandLine(int argc, char** argv) {
  CLI::App app("Real-time background subtraction: video in, foreground masks out.", "rankmask");
  app.set_version_flag("--version", "rankmask " RANKMASK_VERSION);
  app.require_subcommand(0, 1);
  Commands commands(app);
  AddCommands(commands);
  try {
    app.parse(argc, argv);
    if (!commands.has_chosen()) throw CLI::RequiredError("A command");
    const absl::Status status = commands.RunChosen();
    if (!status.ok()) PrintNotice(std::string(status.message()));
    return status.ok() ? 0 : kFailureExit;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    PrintNotice(Explain(error, app) + " (see --help)");
    return kUsageExit;
  } catch (const std::exception& error) {  // From a library: out of memory, for one.
    PrintNotice(error.what());
    return kFailureExit;
  }
}

}  // namespace rankmask
