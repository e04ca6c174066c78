#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/services/support/client.h"
#include "tests/support/process.h"
#include "tests/support/wait.h"

namespace rankmask {

using Words = std::vector<std::string>;

inline Words Rankmask(Words arguments, const Words& more = {}) {
  arguments.insert(arguments.begin(), RANKMASK_PROGRAM);
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

inline Words ServeOnFreePorts(const Words& flags) {
  return Rankmask({"serve", "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"}, flags);
}

// The real `rankmask serve`, ready for calls.
class Served : public Process {
 public:
  explicit Served(const Words& flags, const Words& variables = {})
      : Process(ServeOnFreePorts(flags), variables) {
    if (!WaitFor([this] { return out().ends_with('\n') || !Running(); }) || !Running()) {
      throw std::runtime_error("the server did not start: " + err());
    }
    const nlohmann::json ready = nlohmann::json::parse(out());
    grpc = ready.at("grpc");
    http = ready.at("http");
  }

  Client Connect(const std::string& token = "") const { return {grpc, http, token}; }

  [[nodiscard]] bool Logs(const std::string& text) const {
    return WaitFor([&] { return err().find(text) != std::string::npos; });
  }

  std::string grpc;
  std::string http;
};

// The one line with which the command fails.
inline std::string Refusal(const Words& command, const Words& variables = {}) {
  Process process(command, variables);
  EXPECT_EQ(process.Wait(), 1);
  std::string line = process.err();
  EXPECT_EQ(line.find('\n') + 1, line.size()) << line;
  return line;
}

}  // namespace rankmask
