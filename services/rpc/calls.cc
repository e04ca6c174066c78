#include "services/rpc/calls.h"

#include <algorithm>

#include "pipeline/scaling.h"
#include "services/rpc/messages.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

absl::Status Describe(Fleet& fleet, const std::string& name, v1::Camera& out) {
  ASSIGN_OR_RETURN(const FeedPtr feed, fleet.hub().Find(name));
  FillCamera(*feed, fleet.Origin(name), out);
  return absl::OkStatus();
}

absl::StatusOr<SharedResultPtr> Latest(Fleet& fleet, const std::string& name) {
  ASSIGN_OR_RETURN(const FeedPtr feed, fleet.hub().Find(name));
  return feed->Latest();
}

bool IsTooWide(const Picture& picture, uint32_t max_width) {
  return max_width != 0 && max_width < static_cast<uint32_t>(picture.size().width);
}

Picture Narrowed(const Picture& picture, uint32_t max_width) {
  return IsTooWide(picture, max_width) ? ShrunkToFit(picture, static_cast<int>(max_width), 0)
                                       : picture;
}

absl::Status CheckFitted(const std::string& jpeg) {
  if (!jpeg.empty()) return absl::OkStatus();
  return absl::ResourceExhaustedError("the picture is too large for a message; set max_width");
}

SettingValues ValuesOf(const google::protobuf::Map<std::string, std::string>& map) {
  SettingValues values;
  for (const auto& entry : map) values[entry.first] = entry.second;
  return values;
}

}  // namespace

absl::Status Answer(Fleet& fleet, const v1::ListCamerasRequest&, v1::ListCamerasResponse& out) {
  for (const FeedPtr& feed : fleet.hub().All()) {
    FillCamera(*feed, fleet.Origin(feed->name()), *out.add_cameras());
  }
  const auto placement = fleet.hub().placement();
  for (int ordinal = 0; ordinal < std::ssize(placement->addresses()); ++ordinal) {
    if (ordinal != placement->ordinal()) out.add_other_replicas(placement->addresses()[ordinal]);
  }
  return absl::OkStatus();
}

absl::Status Answer(Fleet& fleet, const v1::ListReplicasRequest&, v1::ListReplicasResponse& out) {
  const auto placement = fleet.hub().placement();
  for (const std::string& address : placement->addresses())
    out.add_replicas()->set_address(address);
  for (const auto& [name, owner] : placement->owners())
    out.mutable_replicas(owner)->add_cameras(name);
  return absl::OkStatus();
}

absl::Status Answer(Fleet& fleet, const v1::GetCameraRequest& in, v1::GetCameraResponse& out) {
  return Describe(fleet, in.name(), *out.mutable_camera());
}

absl::Status Answer(Fleet&, const v1::ListSettingsRequest&, v1::ListSettingsResponse& out) {
  for (const Setting<CameraOptions>& setting : CameraSettings()) {
    v1::SettingInfo& info = *out.add_settings();
    info.set_key(setting.key);
    info.set_help(setting.help);
    info.set_allowed(setting.allowed);
    info.set_default_value(setting.get({}));
  }
  return absl::OkStatus();
}

absl::Status Answer(Fleet& fleet, const v1::GetLatestResultRequest& in,
                    v1::GetLatestResultResponse& out) {
  RETURN_IF_ERROR(CheckResultOptions(in.options()));
  ASSIGN_OR_RETURN(const SharedResultPtr latest, Latest(fleet, in.name()));
  FillResult(in.name(), *latest, in.options(), *out.mutable_result());
  return absl::OkStatus();
}

absl::Status Answer(Fleet& fleet, const v1::GetFrameRequest& in, v1::GetFrameResponse& out) {
  ASSIGN_OR_RETURN(const SharedResultPtr latest, Latest(fleet, in.name()));
  const Frame& frame = latest->result().frame;
  out.set_sequence(frame.sequence);
  out.set_jpeg(
      IsTooWide(frame.picture, in.max_width())
          ? JpegWithin(Narrowed(frame.picture, in.max_width()), frame.full_range, kFrameBudgetBytes)
          : latest->FrameJpeg());
  return CheckFitted(out.jpeg());
}

absl::Status Answer(Fleet& fleet, const v1::GetBackgroundRequest& in,
                    v1::GetBackgroundResponse& out) {
  ASSIGN_OR_RETURN(const FeedPtr feed, fleet.hub().Find(in.name()));
  ASSIGN_OR_RETURN(const SharedResultPtr latest, feed->Latest());
  const Picture background = feed->camera().Background();
  if (background.y.empty()) return absl::UnavailableError("the camera has no model yet");
  out.set_jpeg(JpegWithin(Narrowed(background, in.max_width()), latest->result().frame.full_range,
                          kFrameBudgetBytes));
  return CheckFitted(out.jpeg());
}

absl::Status Answer(Fleet& fleet, const v1::AddCameraRequest& in, v1::AddCameraResponse& out) {
  RETURN_IF_ERROR(fleet.Add(in.name(), ValuesOf(in.settings())));
  return Describe(fleet, in.name(), *out.mutable_camera());
}

absl::Status Answer(Fleet& fleet, const v1::UpdateCameraRequest& in,
                    v1::UpdateCameraResponse& out) {
  RETURN_IF_ERROR(
      fleet.Update(in.name(), ValuesOf(in.settings()), {in.clear().begin(), in.clear().end()}));
  return Describe(fleet, in.name(), *out.mutable_camera());
}

absl::Status Answer(Fleet& fleet, const v1::RemoveCameraRequest& in, v1::RemoveCameraResponse&) {
  return fleet.Remove(in.name());
}

absl::Status Answer(Fleet& fleet, const v1::ResetModelRequest& in, v1::ResetModelResponse&) {
  return fleet.Reset(in.name());
}

absl::Status Answer(Fleet& fleet, const v1::FreezeModelRequest& in, v1::FreezeModelResponse&) {
  return fleet.Freeze(in.name(), in.frozen());
}

}  // namespace rankmask
