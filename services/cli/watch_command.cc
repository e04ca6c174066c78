#include "services/cli/watch_command.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <optional>

#include "pipeline/codecs/coco_rle.h"
#include "pipeline/codecs/packed_bits.h"
#include "pipeline/codecs/png.h"
#include "services/cli/output_file.h"
#include "services/cli/terminal.h"
#include "services/config/config_file.h"
#include "services/rpc/client.h"
#include "services/rpc/rpc_server.h"
#include "solvers/status_macros.h"
#include "solvers/text.h"

namespace rankmask {
namespace {

using Json = nlohmann::ordered_json;

absl::StatusOr<ClientOptions> ClientOptionsOf(const WatchArgs& args) {
  ClientOptions options;
  options.server = args.server.empty() ? kDefaultGrpcAddress : args.server;
  if (!ParseHostPort(options.server)) return BadValueError("--server", args.server, "HOST:PORT");
  if (!args.token_file.empty()) {
    ASSIGN_OR_RETURN(options.token, ReadSecretFile(args.token_file));
  } else if (const char* token = std::getenv("RANKMASK_TOKEN")) {
    options.token = Trimmed(token);
  }
  // gRPC aborts on a header that is not printable.
  if (!std::all_of(options.token.begin(), options.token.end(), absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("the token holds a space or a character outside ASCII");
  }
  options.tls = args.tls || !args.tls_ca.empty();
  if (!args.tls_ca.empty()) {
    ASSIGN_OR_RETURN(options.authority_pem, ReadFile(args.tls_ca, kMaxPemBytes));
  }
  return options;
}

absl::StatusOr<BitMask> MaskOf(const v1::Result& result) {
  const cv::Size size(static_cast<int>(result.width()), static_cast<int>(result.height()));
  if (result.mask().has_coco_rle()) return DecodeCocoRle(result.mask().coco_rle(), size);
  if (result.mask().has_packed_bits()) return UnpackBits(result.mask().packed_bits(), size);
  return absl::ResourceExhaustedError("the mask was too large for a message");
}

Json Describe(const v1::Result& result) {
  Json boxes = Json::array();
  for (const v1::Box& box : result.boxes()) {
    boxes.push_back({{"x", box.x()},
                     {"y", box.y()},
                     {"width", box.width()},
                     {"height", box.height()},
                     {"area", box.area()}});
  }
  Json zones = Json::object();
  for (const v1::ZoneActivity& zone : result.zones()) {
    zones[zone.name()] = {{"foreground_ratio", zone.foreground_ratio()}, {"motion", zone.motion()}};
  }
  const std::string state = v1::CameraState_Name(result.state());
  return {{"camera", result.camera()},
          {"sequence", result.sequence()},
          {"source_seconds", result.source_seconds()},
          {"wall_time", google::protobuf::util::TimeUtil::ToString(result.wall_time())},
          {"width", result.width()},
          {"height", result.height()},
          {"state", absl::AsciiStrToLower(absl::StripPrefix(state, "CAMERA_STATE_"))},
          {"reason", result.reason()},
          {"epoch", result.epoch()},
          {"dropped", result.dropped()},
          {"foreground_ratio", result.foreground_ratio()},
          {"motion", result.motion()},
          {"boxes", std::move(boxes)},
          {"zones", std::move(zones)}};
}

class Printer {
 public:
  explicit Printer(const WatchArgs& args) : args_(args) {}

  bool done() const { return args_.count > 0 && printed_ >= args_.count; }

  absl::Status Take(const v1::SubscribeFreshResponse& response) {
    if (response.has_outage()) {
      PrintNotice(fmt::format("camera {} gives no frames: {}", response.outage().camera(),
                              response.outage().reason()));
    }
    if (!response.has_result()) return absl::OkStatus();
    ++printed_;
    Json line = Describe(response.result());
    if (args_.rle || !args_.masks.empty()) {
      ASSIGN_OR_RETURN(const BitMask mask, MaskOf(response.result()));
      if (args_.rle) {
        line["mask"] = {{"size", {mask.height(), mask.width()}}, {"counts", EncodeCocoRle(mask)}};
      }
      if (!args_.masks.empty()) RETURN_IF_ERROR(Write(mask));
    }
    return Print(JsonLine(line));
  }

 private:
  // Earlier masks are replaced only once there is a new one.
  absl::Status Write(const BitMask& mask) {
    if (!folder_) {
      ASSIGN_OR_RETURN(folder_, ImageFolder::Create(args_.masks, kMaskPrefix, args_.overwrite));
    }
    return folder_->Write(printed_, EncodePng(mask));
  }

  const WatchArgs& args_;
  std::optional<ImageFolder> folder_;
  int64_t printed_ = 0;
};

}  // namespace

absl::Status WatchCommand(const WatchArgs& args) {
  SendGrpcLogsToDebugLevel();
  RETURN_IF_ERROR(CheckCameraName(args.camera));
  ASSIGN_OR_RETURN(const ClientOptions options, ClientOptionsOf(args));
  if (!args.masks.empty()) {
    RETURN_IF_ERROR(ImageFolder::Check(args.masks, kMaskPrefix, args.overwrite));
  }
  v1::SubscribeRequest subscription;
  subscription.add_cameras(args.camera);

  Printer printer(args);
  absl::Status printed;
  RETURN_IF_ERROR(FollowResults(options, subscription, [&](const auto& response) {
    printed = printer.Take(response);
    return printed.ok() && !printer.done();
  }));
  return printed;
}

}  // namespace rankmask
