#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <httplib.h>

#include <nlohmann/json.hpp>
#include <random>

#include "pipeline/codecs/jpeg.h"
#include "pipeline/codecs/png.h"
#include "pipeline/scaling.h"
#include "services/fleet/fleet.h"
#include "services/web/dashboard_routes.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

using httplib::Request;
using httplib::Response;
using nlohmann::json;

constexpr int kMaxPictureSide = 1920;
constexpr size_t kMaxPictures = 64;

// A reason may quote a file's name, which need not be UTF-8.
std::string Text(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

// A multipart/form-data reply: browsers take it apart by themselves, and pictures stay binary.
class Form {
 public:
  Form() {
    std::random_device random;
    boundary_ = fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
  }

  void Add(const std::string& name, std::string_view bytes) {
    body_ += fmt::format(
        "--{0}\r\nContent-Disposition: form-data; name=\"{1}\"; filename=\"{1}\"\r\n\r\n",
        boundary_, name);
    body_.append(bytes).append("\r\n");
  }

  void Send(const json& facts, Response& response) {
    body_ += fmt::format(
        "--{0}\r\nContent-Disposition: form-data; name=\"facts\"\r\n\r\n{1}\r\n--{0}--\r\n",
        boundary_, Text(facts));
    response.set_content(body_, "multipart/form-data; boundary=" + boundary_);
  }

 private:
  std::string boundary_;
  std::string body_;
};

// The box that the page has for a picture.
absl::StatusOr<cv::Size> Room(const Request& request) {
  cv::Size room;
  if (absl::SimpleAtoi(request.get_param_value("width"), &room.width) &&
      absl::SimpleAtoi(request.get_param_value("height"), &room.height) && !room.empty()) {
    return FitWithin({std::min(room.width, kMaxFrameSide), std::min(room.height, kMaxFrameSide)},
                     kMaxPictureSide, kMaxPictureSide);
  }
  return absl::InvalidArgumentError("give a width and a height above 0");
}

absl::StatusOr<std::string> JpegFor(cv::Size room, const Picture& picture, bool full_range) {
  return EncodeJpeg(ShrunkToFit(picture, room.width, room.height), full_range);
}

// A small pixel is set if any pixel under it is, so that no object vanishes from a thumbnail.
std::string PngFor(cv::Size room, const BitMask& mask) {
  BitMask small(FitWithin(mask.size(), room.width, room.height));
  for (int y = 0; y < mask.height(); ++y) {
    mask.ForEachRun(y, [&](int begin, int end) {
      small.SetRun(y * small.height() / mask.height(), begin * small.width() / mask.width(),
                   (end - 1) * small.width() / mask.width() + 1);
    });
  }
  return EncodePng(small);
}

absl::Status Cameras(Hub& hub, const Request&, Response& response) {
  json cameras = json::array();
  for (const FeedPtr& feed : hub.All()) {
    const CameraStatus status = feed->camera().status();
    const CameraStats stats = feed->camera().stats();
    cameras.push_back({{"name", feed->name()},
                       {"state", Name(status.state)},
                       {"reason", status.reason},
                       {"stateSeconds", ToSeconds(WallClock::now() - status.since)},
                       {"motion", status.motion},
                       {"frozen", status.frozen},
                       {"fps", stats.fps},
                       {"foreground", stats.foreground_ratio},
                       {"lost", FramesLost(stats)},
                       {"results", stats.latency.count},
                       {"latencySeconds", stats.latency.sum_seconds}});
  }
  response.set_content(Text(cameras), "application/json");
  return absl::OkStatus();
}

// `cameras` is NAME:STAMP,... where a stamp names the picture that the page already has. Cameras
// that have no newer one, or are gone, are left out. The facts are the new stamps.
absl::Status Pictures(Hub& hub, const Request& request, Response& response) {
  ASSIGN_OR_RETURN(const cv::Size room, Room(request));
  const std::vector<std::string> wanted = absl::StrSplit(request.get_param_value("cameras"), ',');
  if (wanted.size() > kMaxPictures) {
    return absl::InvalidArgumentError(fmt::format("ask for at most {} cameras", kMaxPictures));
  }
  Form form;
  json stamps = json::object();
  for (const std::string& item : wanted) {
    const auto [name, had] = std::pair<std::string, std::string>(absl::StrSplit(item, ':'));
    const absl::StatusOr<FeedPtr> feed = hub.Find(name);
    const ResultPtr result = feed.ok() ? (*feed)->camera().Latest() : nullptr;
    if (result == nullptr) continue;
    const std::string stamp = std::to_string(result->frame.sequence);
    if (stamp == had) continue;
    ASSIGN_OR_RETURN(const std::string jpeg,
                     JpegFor(room, result->frame.picture, result->frame.full_range));
    form.Add(name + ".frame", jpeg);
    form.Add(name + ".mask", PngFor(room, result->mask));
    stamps[name] = stamp;
  }
  form.Send(stamps, response);
  return absl::OkStatus();
}

// The background, the tile ranks and the recent events of one camera.
absl::Status Details(Hub& hub, const Request& request, Response& response) {
  ASSIGN_OR_RETURN(const cv::Size room, Room(request));
  ASSIGN_OR_RETURN(const FeedPtr feed, hub.Find(request.get_param_value("camera")));
  Form form;
  json facts = {{"ranks", json::array()}, {"events", json::array()}};
  for (const Event& event : feed->RecentEvents()) {
    facts["events"].push_back({{"kind", Name(event.kind)},
                               {"zone", event.zone},
                               {"reason", event.reason},
                               {"unixSeconds", ToSeconds(event.wall_time.time_since_epoch())}});
  }
  const ResultPtr latest = feed->camera().Latest();
  const Picture background = latest ? feed->camera().Background() : Picture{};
  if (!background.y.empty()) {
    ASSIGN_OR_RETURN(const std::string jpeg, JpegFor(room, background, latest->frame.full_range));
    form.Add("background", jpeg);
    const cv::Mat ranks = feed->camera().RankMap();
    for (int y = 0; y < ranks.rows; ++y) {
      facts["ranks"].push_back(std::vector(ranks.ptr(y), ranks.ptr(y) + ranks.cols));
    }
  }
  form.Send(facts, response);
  return absl::OkStatus();
}

}  // namespace

std::vector<Route> LiveRoutes(Fleet& fleet) {
  const auto route = [&](const char* path, auto answer) -> Route {
    return {Route::kGet, path, Right::kRead, std::bind_front(answer, std::ref(fleet.hub()))};
  };
  return {route("/live/cameras", Cameras), route("/live/pictures", Pictures),
          route("/live/details", Details)};
}

}  // namespace rankmask
