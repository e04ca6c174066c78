// Every flag of every command. CLI11 is slow to compile, so no other file includes it.

#include "services/cli/command_line.h"

#include <absl/status/status.h>
#include <CLI/CLI.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "services/cli/serve_command.h"
#include "services/cli/terminal.h"
#include "services/cli/watch_command.h"

namespace rankmask {
namespace {

constexpr int kFailureExit = 1;
constexpr int kUsageExit = 2;
constexpr int kMaxThreads = 256;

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

[[maybe_unused]] void AddSet(CLI::App& command, std::vector<std::string>& assignments) {
  AddRepeated(command, "--set", assignments, "Change a setting; see docs/settings.md")
      ->type_name("KEY=VALUE");
}

// `threads` stays 0 without the flag.
[[maybe_unused]] void AddThreads(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "Threads to use (default: the CPUs available)")
      ->check(CLI::Range(1, kMaxThreads).description(""))
      ->type_name("N");
}

// Flags of serve, watch and check.

void DeclareServe(CLI::App& command, ServeArgs& args) {
  command.add_option("--config", args.config, "Settings and cameras; SIGHUP reads it again")
      ->type_name("FILE.yaml");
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
  command.add_option("--count", args.count, "Stop after this many results")
      ->check(CLI::Range(int64_t{1}, int64_t{INT32_MAX}).description(""))
      ->type_name("N");
  command.add_option("--masks", args.masks, "Write bin000001.png onwards here")->type_name("DIR");
  command.add_flag("--overwrite", args.overwrite, "Replace earlier masks");
  command.add_flag("--rle", args.rle, "Put the mask in each line, as COCO run lengths");
  command.add_option("--token-file", args.token_file, "Holds the token (default: $RANKMASK_TOKEN)")
      ->type_name("FILE");
  command.add_flag("--tls", args.tls, "Use TLS, trusting the system's authorities");
  command.add_option("--tls-ca", args.tls_ca, "Use TLS, trusting this certificate")
      ->type_name("FILE");
}

void DeclareCheck(CLI::App& command, CheckArgs& args) {
  command.add_option("FILE", args.config, "The YAML config")->required()->type_name("");
}

// Flags of run, eval and bench.

// Flags of decompose, background and compare.

void AddCommands([[maybe_unused]] Commands& commands) {
  // The service.
  commands.Add("serve", "Serve the masks of live cameras over gRPC", DeclareServe, ServeCommand);
  commands.Add("watch", "Print a served camera's results", DeclareWatch, WatchCommand);
  commands.Add("check", "Validate a config file", DeclareCheck, CheckCommand);

  // Recordings.

  // Batch methods.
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
    PrintNotice(std::string(error.what()) + " (see --help)");
    return kUsageExit;
  } catch (const std::exception& error) {  // From a library: out of memory, for one.
    PrintNotice(error.what());
    return kFailureExit;
  }
}

}  // namespace rankmask
