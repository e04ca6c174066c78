// What the image relies on: settings from the environment, a token of its own and a health check.

#include <gmock/gmock.h>

#include <csignal>

#include "tests/e2e/served.h"
#include "tests/support/clips.h"

namespace rankmask {
namespace {

using ::testing::HasSubstr;

std::string HostAndPort(const Served& server) {
  return server.http.substr(server.http.rfind('/') + 1);
}

TEST(Container, MakesATokenAndPrintsItOnce) {
  const TempFolder state;
  const Words flags = {"--camera", "demo=demo://?width=64&height=48"};
  const Words variables = {"RANKMASK_MAKE_TOKEN=true", "RANKMASK_STATE_DIR=" + state.path()};
  for (const bool first : {true, false}) {
    Served server(flags, variables);
    const std::string token = state.Read("admin.token").substr(0, 32);
    ASSERT_EQ(token.size(), 32);
    server.Signal(SIGHUP);
    ASSERT_TRUE(server.Logs("the config is reloaded"));
    EXPECT_EQ(server.err().find(token) != std::string::npos, first);

    const Words watch = Rankmask({"watch", "demo", "--count", "1", "--server", server.grpc});
    EXPECT_THAT(Refusal(watch), HasSubstr("needs a token"));
    EXPECT_EQ(Process(watch, {"RANKMASK_TOKEN=" + token}).Wait(), 0);
  }
}

TEST(Container, ChecksHealthWithAndWithoutTls) {
  const TempFolder folder;
  WriteCertificate(folder);
  for (const Words& variables :
       {Words{}, Words{"RANKMASK_TLS_KEY=" + folder / "key.pem",
                       "RANKMASK_TLS_CERTIFICATE=" + folder / "certificate.pem"}}) {
    Served server({}, variables);
    EXPECT_EQ(server.http.starts_with("https"), !variables.empty());
    EXPECT_EQ(Process(Rankmask({"health"}), {"RANKMASK_HTTP=" + HostAndPort(server)}).Wait(), 0);
    server.Signal(SIGSTOP);
    if (variables.empty()) {
      EXPECT_THAT(Refusal(Rankmask({"health", "--http", HostAndPort(server)})),
                  HasSubstr("no healthy server"));
    }
  }
}

}  // namespace
}  // namespace rankmask
