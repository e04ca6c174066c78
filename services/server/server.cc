#include "services/server/server.h"

#include <spdlog/spdlog.h>

#include "pipeline/sleep.h"
#include "services/access/listening.h"
#include "services/web/dashboard_routes.h"
#include "services/web/monitoring_routes.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

constexpr auto kHeartbeatPeriod = std::chrono::seconds(5);
constexpr auto kSaveCheckPeriod = std::chrono::seconds(1);

std::jthread Repeat(std::chrono::seconds period, std::function<void()> job) {
  return std::jthread([period, job = std::move(job)](const std::stop_token& stop) {
    while (SleepUntil(SteadyClock::now() + period, stop)) job();
  });
}

std::filesystem::path StatePath(const std::string& setting) {
  if (setting == kNoStateFolder) return {};
  return setting.empty() ? DefaultStateFolder() : std::filesystem::path(setting);
}

absl::Status CheckPorts(const StartOptions& options) {
  if (options.grpc == options.http && options.grpc.port != 0) {
    return absl::InvalidArgumentError("gRPC and HTTP need a port each; both are " +
                                      ToString(options.grpc));
  }
  RETURN_IF_ERROR(CheckCanListen(options.grpc, "grpc"));
  return CheckCanListen(options.http, "http");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ConfigSources& sources) {
  ASSIGN_OR_RETURN(Config config, LoadConfig(sources));
  std::unique_ptr<Server> server(new Server(sources, config.server));
  RETURN_IF_ERROR(server->Open(std::move(config)));
  return server;
}

absl::Status Server::Open(Config config) {
  const StartOptions& start = options_.start;
  ASSIGN_OR_RETURN(const TlsIdentity tls, LoadTlsIdentity(start));
  RETURN_IF_ERROR(CheckPorts(start));
  ASSIGN_OR_RETURN(folder_, StateFolder::Open(StatePath(start.state_dir)));

  RETURN_IF_ERROR(own_token_.Supply(StatePath(start.state_dir), options_));
  gatekeeper_.Configure(options_);
  readings_.config_time = WallClock::now();
  fleet_ = std::make_unique<Fleet>(std::move(config), *folder_);
  saver_ = Repeat(kSaveCheckPeriod, [this] { fleet_->SaveDueModels(); });
  heart_ = Repeat(kHeartbeatPeriod, [this] { fleet_->hub().Heartbeat(); });
  ASSIGN_OR_RETURN(rpc_, RpcServer::Start(start.grpc, tls, *fleet_, gatekeeper_));
  std::vector<Route> routes = MonitoringRoutes([this] { return Metrics(); });
  for (const auto& more : {PageRoutes(), CallRoutes(*fleet_), LiveRoutes(*fleet_)}) {
    routes.insert(routes.end(), more.begin(), more.end());
  }
  ASSIGN_OR_RETURN(web_, WebServer::Start(start.http, tls, gatekeeper_, routes));
  fleet_->StartCameras();
  return absl::OkStatus();
}

absl::Status Server::Reload() {
  absl::StatusOr<Config> config = LoadConfig(sources_);
  absl::Status status = config.ok() ? Apply(*std::move(config)) : config.status();
  const std::lock_guard lock(mutex_);
  readings_.config_ok = status.ok();
  if (status.ok()) {
    readings_.config_time = WallClock::now();
    spdlog::info("the config is reloaded");
  } else {
    ++readings_.reload_failures;
    spdlog::error("the config is not reloaded: {}", std::string(status.message()));
  }
  return status;
}

absl::Status Server::Apply(Config config) {
  const bool needs_restart = config.server.start != options_.start;
  // The ports in use are what the new tokens must guard, whatever the file now says.
  config.server.start = options_.start;
  RETURN_IF_ERROR(CheckExposure(config.server));
  RETURN_IF_ERROR(own_token_.Supply(StatePath(options_.start.state_dir), config.server));
  if (needs_restart) {
    spdlog::warn(
        "changes to the addresses, state folder, TLS files, threads, make_token or replica wait "
        "for a restart");
  }
  const bool new_tokens = config.server.read_token != options_.read_token ||
                          config.server.admin_token != options_.admin_token;
  options_ = config.server;
  gatekeeper_.Configure(options_);
  if (new_tokens) fleet_->hub().EndAll(absl::UnavailableError("the tokens changed; call again"));
  fleet_->Reconfigure(std::move(config));
  return absl::OkStatus();
}

std::string Server::grpc_address() const {
  return ToString({options_.start.grpc.host, rpc_->port()});
}

std::string Server::http_url() const {
  return (options_.start.tls_key.empty() ? "http://" : "https://") +
         ToString({options_.start.http.host, web_->port()});
}

std::string Server::Metrics() {
  std::unique_lock lock(mutex_);
  ServerReadings readings = readings_;
  lock.unlock();
  readings.state_write_failures = folder_->write_failures();
  readings.state_files_set_aside = folder_->files_set_aside();
  readings.refused_requests = gatekeeper_.refusals();
  return RenderMetrics(fleet_->hub(), readings);
}

}  // namespace rankmask
