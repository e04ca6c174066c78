#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <optional>
#include <string>

#include "services/server/server.h"
#include "tests/services/support/client.h"
#include "tests/support/temp_folder.h"
#include "tests/support/wait.h"

namespace rankmask {

// A server in this process, on free ports, with its config and state in a fresh folder.
class ServerTest : public testing::Test {
 protected:
  // One small demo camera, named yard. More of its settings may follow, indented by four.
  static std::string Yard() {
    return std::string("cameras:\n  yard:\n    source: ") + kSmallDemo + "\n";
  }

  // Stops the earlier server, if there is one.
  void Start(const std::string& yaml) {
    Stop();
    server_ = Server::Start({folder_.Write("config.yaml", yaml),
                             {},
                             {"server.grpc=127.0.0.1:0", "server.http=127.0.0.1:0",
                              "server.state_dir=" + folder_ / "state"}})
                  .value();
    client_ = std::make_unique<Client>(Connect());
  }

  void Stop() { server_.reset(); }

  absl::Status Reload(const std::string& yaml) {
    folder_.Write("config.yaml", yaml);
    return server_->Reload();
  }

  Client Connect(const std::string& token = "", const std::string& certificate = "") const {
    return {server_->grpc_address(), server_->http_url(), token, certificate};
  }

  TempFolder folder_;
  std::unique_ptr<Server> server_;
  std::unique_ptr<Client> client_;
};

}  // namespace rankmask
