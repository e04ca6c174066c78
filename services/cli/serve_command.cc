#include "services/cli/serve_command.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "pipeline/address.h"
#include "pipeline/recording.h"
#include "services/cli/terminal.h"
#include "services/replicas/file_watch.h"
#include "services/server/server.h"
#include "solvers/status_macros.h"
#include "solvers/text.h"

namespace rankmask {
namespace {

// Libraries start threads before main, so signals cannot be blocked everywhere and waited for.
std::array<int, 2> signal_pipe;

void ForwardSignal(int number) {
  const int saved_errno = errno;
  const char byte = static_cast<char>(number);
  [[maybe_unused]] const ssize_t written = write(signal_pipe[1], &byte, 1);
  errno = saved_errno;
}

absl::Status CatchSignals() {
  if (pipe2(signal_pipe.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "pipe");
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) std::signal(number, ForwardSignal);
  // A reader that has gone, or a limit on file size, is an error to report and no reason to die.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  return absl::OkStatus();
}

// A change to the watched file counts as SIGHUP.
int NextSignal(FileWatch* watch) {
  constexpr int kLookEveryMs = 1000;
  pollfd signals = {signal_pipe[0], POLLIN, 0};
  while (watch != nullptr && poll(&signals, 1, kLookEveryMs) <= 0) {
    if (watch->HasChanged()) return SIGHUP;
  }
  char byte = SIGTERM;
  TEMP_FAILURE_RETRY(read(signal_pipe[0], &byte, 1));
  return byte;
}

// The usual soft limit of 1024 descriptors runs out at a few dozen cameras.
void RaiseFileLimit() {
  rlimit limit = {};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void UseServiceLogFormat() {
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
}

ConfigSources SourcesOf(const ServeArgs& args) {
  ConfigSources sources = {args.config, args.cameras, args.assignments};
  const auto add = [&](const char* key, const std::string& value) {
    if (!value.empty()) sources.assignments.push_back(fmt::format("server.{}={}", key, value));
  };
  add("grpc", args.grpc);
  add("http", args.http);
  add("state_dir", args.state_dir);
  add("threads", args.threads > 0 ? std::to_string(args.threads) : "");
  return sources;
}

// OK for anything but a file or folder that gives no video.
absl::Status ProbeRecording(const std::string& name, const CameraOptions& options) {
  ASSIGN_OR_RETURN(const SourceAddress address, ParseAddress(options.source));
  std::error_code ignored;
  // Reading a pipe would use it up.
  if (address.kind != SourceKind::kPath || std::filesystem::is_other(address.location, ignored)) {
    return absl::OkStatus();
  }
  const absl::Status status = RecordingReader::Open(options.source, options.input).status();
  if (status.ok()) return status;
  return {status.code(), fmt::format("camera {}: {}", name, std::string(status.message()))};
}

// Someone is at the keyboard, so a bad file is a slip to point out. In a config it is one camera
// that is down, which must not keep the others from starting.
absl::Status ProbeFlaggedCameras(const ConfigSources& sources) {
  if (sources.cameras.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Config config, LoadConfig(sources));
  for (const std::string& flag : sources.cameras) {
    const auto camera = config.cameras.find(Trimmed(flag.substr(0, flag.find('='))));
    if (camera != config.cameras.end())
      RETURN_IF_ERROR(ProbeRecording(camera->first, camera->second));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ServeCommand(const ServeArgs& args) {
  RETURN_IF_ERROR(CatchSignals());
  RaiseFileLimit();
  UseServiceLogFormat();
  SendGrpcLogsToDebugLevel();
  const ConfigSources sources = SourcesOf(args);
  RETURN_IF_ERROR(ProbeFlaggedCameras(sources));
  FileWatch config_file(args.config);
  ASSIGN_OR_RETURN(const std::unique_ptr<Server> server, Server::Start(sources));
  spdlog::info("listening: gRPC on {}, HTTP on {}", server->grpc_address(), server->http_url());
  // Nobody need be reading stdout.
  Print(JsonLine({{"grpc", server->grpc_address()}, {"http", server->http_url()}})).IgnoreError();

  // Nothing signals a pod when its ConfigMap changes.
  FileWatch* watch = server->is_replica() ? &config_file : nullptr;
  while (NextSignal(watch) == SIGHUP) server->Reload().IgnoreError();  // It has logged the cause.
  spdlog::info("stopping");
  std::signal(SIGINT, SIG_DFL);  // For whoever will not wait.
  return absl::OkStatus();
}

absl::Status CheckCommand(const CheckArgs& args) {
  if (args.config.empty()) return absl::InvalidArgumentError("the config file's name is empty");
  ASSIGN_OR_RETURN(const Config config, LoadConfig({args.config, {}, {}}));
  std::string report;
  for (const auto& [name, options] : config.cameras) {
    const absl::Status playable = ProbeRecording(name, options);
    if (!playable.ok()) PrintNotice("warning: " + std::string(playable.message()));
    report += name + ":\n";
    for (const Setting<CameraOptions>& setting : CameraSettings()) {
      const std::string value = setting.get(options);
      if (value == setting.get({})) continue;
      report += fmt::format("  {}: {}\n", setting.key, ShownValue(setting.key, value));
    }
  }
  const size_t count = config.cameras.size();
  return Print(fmt::format("{}valid: {} camera{}\n", report, count, count == 1 ? "" : "s"));
}

}  // namespace rankmask
