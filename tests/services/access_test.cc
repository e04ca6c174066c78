#include <fmt/format.h>

#include "tests/services/support/server_test.h"
#include "tests/support/clips.h"

namespace rankmask {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* kReflection =
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
constexpr const char* kListServices = "\x3a\x01*";

std::string Tokens(const std::string& read = kReadToken) {
  return fmt::format("server:\n  read_token: {}\n  admin_token: {}\n", read, kAdminToken);
}

using Access = ServerTest;

// It goes through the service's own list of calls, so a new one cannot be left open.
TEST_F(Access, EveryCallNeedsItsToken) {
  Start(Tokens());
  const auto* service =
      v1::ListCamerasRequest::descriptor()->file()->FindServiceByName("CameraService");
  for (int i = 0; i < service->method_count(); ++i) {
    const std::string name = service->method(i)->name();
    const auto code = [&](const std::string& token) {
      // Streams and calls alike look for the camera x, and do not find it.
      const std::string request = name == "SubscribeFresh" ? "\x0a\x03\x0a\x01x" : "\x0a\x01x";
      std::string answer;
      return CallRaw(Connect(token), "/rankmask.v1.CameraService/" + name, request, answer)
          .error_code();
    };
    SCOPED_TRACE(name);
    const bool reads = name.starts_with("Get") || name.starts_with("List") ||
                       name.starts_with("Subscribe") || name.starts_with("Watch");
    EXPECT_EQ(code(""), grpc::UNAUTHENTICATED);
    EXPECT_EQ(code(std::string(kAdminToken) + "x"), grpc::UNAUTHENTICATED);
    EXPECT_THAT(code(kAdminToken),
                testing::AnyOf(grpc::OK, grpc::NOT_FOUND, grpc::INVALID_ARGUMENT));
    EXPECT_EQ(code(kReadToken), reads ? code(kAdminToken) : grpc::PERMISSION_DENIED);
  }
}

TEST_F(Access, OnlyHealthIsOpen) {
  Start(Tokens());
  std::string answer;
  EXPECT_THAT(CallRaw(*client_, "/grpc.health.v1.Health/Check", "", answer), Succeeds());
  EXPECT_EQ(answer, "\x08\x01");  // SERVING
  EXPECT_EQ(client_->Get("/healthz").code, 200);
  EXPECT_EQ(client_->Get("/readyz").code, 200);

  CallRaw(*client_, kReflection, kListServices, answer);
  EXPECT_THAT(answer, testing::AllOf(HasSubstr("needs a token"), Not(HasSubstr("CameraService"))));
  CallRaw(Connect(kReadToken), kReflection, kListServices, answer);
  EXPECT_THAT(answer, HasSubstr("rankmask.v1.CameraService"));
  EXPECT_EQ(client_->Get("/metrics").code, 401);
  EXPECT_EQ(Connect(kReadToken).Metric("rankmask_refused_requests_total"), 2);
}

TEST_F(Access, AChangedTokenEndsItsStreams) {
  Start(Tokens() + Yard());
  Client reader = Connect(kReadToken);
  ResultReader stream = reader.Subscribe("");
  stream.NextResult();
  ASSERT_TRUE(Reload(Tokens("another-0123456789") + Yard()).ok());
  EXPECT_THAT(stream.End(), Fails(grpc::UNAVAILABLE, "tokens changed"));
  EXPECT_THAT(reader.Subscribe("").End(), Fails(grpc::UNAUTHENTICATED, "wrong"));
}

TEST_F(Access, TlsCoversBothPorts) {
  WriteCertificate(folder_);
  Start(Tokens() + "  tls_certificate: certificate.pem\n  tls_key: key.pem\n" + Yard());
  Client secure = Connect(kReadToken, folder_ / "certificate.pem");
  EXPECT_EQ(secure.Subscribe("").NextResult().camera(), "yard");
  EXPECT_EQ(secure.Metric(R"(rankmask_camera_up{camera="yard"})"), 1);
  EXPECT_EQ(Connect(kReadToken).Call(&Stub::ListCameras, "").error_code(), grpc::UNAVAILABLE);
  EXPECT_THAT(SendRawHttp(server_->http_url(), "GET /healthz HTTP/1.1\r\n\r\n"),
              Not(HasSubstr("200")));
  EXPECT_THAT(
      Reload("server: {tls_certificate: certificate.pem, tls_key: certificate.pem}").ToString(),
      HasSubstr("tls_key is"));
}

TEST_F(Access, PagesOfOtherOriginsAreRefused) {
  Start("server: {allowed_hosts: [Cams.test]}");
  const std::vector<std::pair<Strings, int>> cases = {
      {{}, 200},
      {{{"Host", "LOCALHOST:80"}, {"Origin", "http://localhost:80"}}, 200},
      {{{"Host", "[::1]"}}, 200},
      {{{"Host", "cams.test:8080"}}, 200},
      {{{"Origin", "https://cams.test"}}, 200},
      {{{"Origin", server_->http_url()}}, 200},
      {{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Dest", "document"}}, 200},
      {{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Dest", "image"}}, 403},
      {{{"Host", "rebound.test"}, {"Origin", "http://rebound.test"}}, 403},
      {{{"Host", "127.0.0.1.rebound.test"}}, 403},
      {{{"Origin", "http://other.test"}}, 403},
      {{{"Origin", "http://127.0.0.1:1"}}, 403},
      {{{"Origin", "null"}}, 403},
  };
  for (const auto& [headers, code] : cases) {
    EXPECT_EQ(client_->Get("/metrics", headers).code, code) << testing::PrintToString(headers);
  }
  client_->headers["origin"] = "https://other.test";
  EXPECT_THAT(client_->Call(&Stub::ListCameras, ""), Fails(grpc::PERMISSION_DENIED, "origin"));
}

TEST_F(Access, ABodyIsNeverTakenForASecondRequest) {
  Start("cameras:");
  const std::string inner = "GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n";
  const std::string answer = SendRawHttp(
      server_->http_url(),
      fmt::format("POST /a HTTP/1.1\r\nContent-Encoding: gzip\r\nContent-Length: {}\r\n\r\n{}",
                  inner.size(), inner));
  EXPECT_THAT(answer, testing::AllOf(StartsWith("HTTP/1.1 400"), Not(HasSubstr("rankmask_"))));
}

}  // namespace
}  // namespace rankmask
