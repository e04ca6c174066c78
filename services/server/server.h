#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "services/access/gatekeeper.h"
#include "services/access/own_token.h"
#include "services/config/config.h"
#include "services/fleet/fleet.h"
#include "services/metrics/metrics.h"
#include "services/rpc/rpc_server.h"
#include "services/web/web_server.h"

namespace rankmask {

// The whole service. Destroying it ends the streams, stops the cameras and saves their models.
class Server {
 public:
  // Everything that can refuse to start is tried before anything is logged.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ConfigSources& sources);

  // Reads the config again. If it is bad, nothing changes. One thread calls this at a time.
  absl::Status Reload();

  // HOST:PORT, with the port that was picked for port 0.
  std::string grpc_address() const;
  // "http://HOST:PORT", or https.
  std::string http_url() const;
  bool is_replica() const { return !options_.replicas.empty(); }

 private:
  Server(ConfigSources sources, ServerOptions options)
      : sources_(std::move(sources)), options_(std::move(options)) {}
  absl::Status Open(Config config);
  absl::Status Apply(Config config);
  std::string Metrics();

  const ConfigSources sources_;
  ServerOptions options_;
  OwnToken own_token_;
  Gatekeeper gatekeeper_;
  std::mutex mutex_;
  ServerReadings readings_;
  // Each uses those above it.
  std::unique_ptr<StateFolder> folder_;
  std::unique_ptr<Fleet> fleet_;
  std::jthread saver_;
  std::jthread heart_;
  std::unique_ptr<RpcServer> rpc_;
  std::unique_ptr<WebServer> web_;
};

}  // namespace rankmask
