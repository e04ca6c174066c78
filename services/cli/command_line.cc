// Every flag of every command. CLI11 is slow to compile, so no other file includes it.

#include "services/cli/command_line.h"

#include <absl/status/status.h>
#include <CLI/CLI.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "services/cli/terminal.h"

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

// Flags of run, eval and bench.

// Flags of decompose, background and compare.

void AddCommands([[maybe_unused]] Commands& commands) {
  // The service.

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
