#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "pipeline/address.h"
#include "pipeline/camera_options.h"

namespace rankmask {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Address, TakesTheUserPartOutOfTheLocation) {
  const SourceAddress address =
      ParseAddress(" RTSP://ad%6din:p%40ss%23%25%3A%2F@[::1]:554/a%20b?x=1%262 \r\n").value();
  EXPECT_EQ(address.kind, SourceKind::kRtsp);
  EXPECT_EQ(address.location, "rtsp://[::1]:554/a%20b?x=1%262");
  EXPECT_EQ(address.username, "admin");
  EXPECT_EQ(address.password, "p@ss#%:/");
  EXPECT_EQ(ParseAddress("http://admin:p@ss:50%@localhost/").value().password, "p@ss:50%");
}

TEST(Address, KnowsEachKind) {
  EXPECT_EQ(ParseAddress("clips/12:30 ! yard.mp4").value().kind, SourceKind::kPath);
  EXPECT_EQ(ParseAddress("file:///a%20b.mp4").value().location, "/a b.mp4");
  EXPECT_EQ(ParseAddress("/dev/video0").value().kind, SourceKind::kDevice);
  EXPECT_EQ(ParseAddress("https://localhost/a").value().kind, SourceKind::kHttp);
  EXPECT_EQ(ParseAddress("demo://").value().kind, SourceKind::kDemo);
  for (const std::string bad : {"", "ftp://localhost/a", "rtsp://", "rtsp://localhost/a\r\nb",
                                "rtsp://admin:12/34@localhost/", "rtsp://admin:12?3@localhost/"}) {
    EXPECT_FALSE(ParseAddress(bad).ok()) << bad;
  }
  EXPECT_FALSE(ParseAddress(std::string("a.mp4\0b", 7)).ok());
}

TEST(Address, RedactionKeepsWhatIsHarmless) {
  EXPECT_EQ(RedactAddress("rtsp://a:b@localhost:554/live?key=c"),
            "rtsp://***@localhost:554/live?***");
  EXPECT_EQ(RedactAddress("rtsp://localhost/user=a&password=b.sdp"), "rtsp://localhost/user=***");
  for (const std::string plain :
       {"rtsp://localhost/1", "demo://?fps=5", "me@home/a #2 (x=1).mp4"}) {
    EXPECT_EQ(RedactAddress(plain), plain);
  }
}

TEST(Address, NoPasswordShowsHoweverItIsTyped) {
  cv::RNG random(5);
  const std::string letters = "QQQ@#%:/?=& 1";
  for (int trial = 0; trial < 3000; ++trial) {
    std::string password = "Q";
    for (int i = 0; i < 5; ++i) password += letters[random() % letters.size()];
    password += "Q";
    for (const std::string& address :
         {"rtsp://admin:" + password + "@localhost/live", "admin:" + password + "@localhost/live",
          "rtps://admin:" + password + "@localhost", "http://localhost/live?a=1&pw=" + password,
          "rtsp://localhost/user=a&password=" + password}) {
      CameraOptions options;
      options.source = address;
      ASSERT_THAT(ShownValue("source", address) + Validate(options).ToString(), Not(HasSubstr("Q")))
          << address;
    }
  }
}

TEST(Address, MessagesLoseUrlsAndEchoedSecrets) {
  const SourceAddress address =
      ParseAddress("http://a:hunter2@localhost/?n=1&key=se%63ret").value();
  EXPECT_EQ(RedactMessage("1: hunter2\nsecret at http://localhost/?key=x \xFF", address),
            "1: *** *** at (the address) \xEF\xBF\xBD");
}

TEST(CameraOptions, SettingsReachTheirFieldsAndReadBack) {
  CameraOptions options;
  const auto set = [&](const char* key, const char* text) {
    return ApplySetting(CameraSettings(), key, text, options);
  };
  EXPECT_TRUE(set("transport", " UDP ").ok());
  EXPECT_TRUE(set("password", " p@ss ").ok());
  EXPECT_TRUE(set("solver.max_rank", "2").ok());
  EXPECT_TRUE(set("zones", " door : 0,0 0.5,0 0.5,1 ;gate:0,0 1,0 1,1;").ok());
  EXPECT_EQ(options.input.transport, "udp");
  EXPECT_EQ(options.input.password, " p@ss ");
  EXPECT_EQ(options.solver.max_rank, 2);
  EXPECT_EQ(options.zones.at(1).name, "gate");
  EXPECT_EQ(ShownValue("password", options.input.password), "***");

  CameraOptions copy;
  for (const auto& setting : CameraSettings()) EXPECT_TRUE(setting.set(copy, setting.get(options)));
  EXPECT_EQ(copy, options);

  for (const char* bad :
       {"0,0 1,0 1,1", "a b: 0,0 1,0 1,1", "a:", "a: 0,0 1,0 1,1; a: 0,0 1,0 1,1"}) {
    EXPECT_FALSE(set("zones", bad).ok()) << bad;
  }
  EXPECT_FALSE(set("decoder", "avdec_h264 ! filesink").ok());
}

TEST(CameraOptions, ErrorsStartWithTheirKey) {
  const auto error = [](auto change) {
    CameraOptions options;
    change(options);
    return std::string(Validate(options).message());
  };
  EXPECT_EQ(error([](CameraOptions&) {}), "");
  EXPECT_THAT(error([](auto& o) { o.solver.window_hop = 32, o.solver.window_length = 8; }),
              StartsWith("solver.window_hop is 32"));
  EXPECT_THAT(error([](auto& o) { o.source = "demo://?fps=0"; }), StartsWith("source "));
  EXPECT_THAT(error([](auto& o) { o.input.password = "a\r\nb"; }), StartsWith("password must"));
}

}  // namespace
}  // namespace rankmask
