#include "services/rpc/messages.h"

#include <glib.h>

#include <algorithm>
#include <array>
#include <memory>

namespace rankmask {
namespace {

// Room for everything but the encoded mask and pictures: 32 bytes a box, and some text.
constexpr size_t kPlainFieldBytes = kMaxBoxes * 32 + (16 << 10);
static_assert(kPlainFieldBytes + kMaskBudgetBytes + kFrameBudgetBytes + kCropsBudgetBytes <=
              kMaxResponseBytes);

v1::CameraState ToProto(CameraState state) {
  switch (state) {
    case CameraState::kConnecting:
      return v1::CAMERA_STATE_CONNECTING;
    case CameraState::kLearning:
      return v1::CAMERA_STATE_LEARNING;
    case CameraState::kTracking:
      return v1::CAMERA_STATE_TRACKING;
    case CameraState::kDegraded:
      return v1::CAMERA_STATE_DEGRADED;
    case CameraState::kDown:
      break;
  }
  return v1::CAMERA_STATE_DOWN;
}

v1::EventKind ToProto(EventKind kind) {
  switch (kind) {
    case EventKind::kMotionStarted:
      return v1::EVENT_KIND_MOTION_STARTED;
    case EventKind::kMotionEnded:
      return v1::EVENT_KIND_MOTION_ENDED;
    case EventKind::kSceneChanged:
      return v1::EVENT_KIND_SCENE_CHANGED;
    case EventKind::kCameraUp:
      return v1::EVENT_KIND_CAMERA_UP;
    case EventKind::kCameraDown:
      break;
  }
  return v1::EVENT_KIND_CAMERA_DOWN;
}

MaskForm FormOf(v1::MaskFormat format) {
  if (format == v1::MASK_FORMAT_PACKED_BITS) return MaskForm::kPackedBits;
  return format == v1::MASK_FORMAT_PNG ? MaskForm::kPng : MaskForm::kCocoRle;
}

void FillMask(const EncodedMask& mask, v1::Mask& out) {
  if (mask.form == MaskForm::kCocoRle) out.set_coco_rle(mask.bytes);
  if (mask.form == MaskForm::kPackedBits) out.set_packed_bits(mask.bytes);
  if (mask.form == MaskForm::kPng) out.set_png(mask.bytes);
}

void FillBoxes(const std::vector<Component>& pieces, v1::Result& out) {
  out.set_truncated(pieces.size() > kMaxBoxes);
  for (const Component& piece : std::span(pieces).first(std::min(pieces.size(), kMaxBoxes))) {
    v1::Box& box = *out.add_boxes();
    box.set_x(piece.box.x);
    box.set_y(piece.box.y);
    box.set_width(piece.box.width);
    box.set_height(piece.box.height);
    box.set_area(piece.area);
  }
}

void FillEncodings(const SharedResult& shared, const v1::ResultOptions& options, v1::Result& out) {
  size_t room = kMaxResponseBytes - kPlainFieldBytes;
  const auto take_room = [&](const std::string& bytes) {
    const bool fits = !bytes.empty() && bytes.size() <= room;
    if (fits) room -= bytes.size();
    if (!fits) out.set_truncated(true);
    return fits;
  };
  if (options.mask_format() != v1::MASK_FORMAT_NONE) {
    const EncodedMask& mask = shared.Mask(FormOf(options.mask_format()));
    if (take_room(mask.bytes)) FillMask(mask, *out.mutable_mask());
  }
  if (options.frame() && take_room(shared.FrameJpeg())) out.set_frame_jpeg(shared.FrameJpeg());
  if (!options.crops()) return;
  int index = 0;
  for (const std::string& crop : shared.CropJpegs()) {
    if (!take_room(crop)) break;
    out.mutable_boxes(index++)->set_crop_jpeg(crop);
  }
  if (index < out.boxes_size()) out.set_truncated(true);
}

}  // namespace

std::string ValidUtf8(const std::string& text) {
  const std::unique_ptr<char, decltype(&g_free)> valid(
      g_utf8_make_valid(text.c_str(), std::ssize(text)), g_free);
  return valid.get();
}

absl::Status CheckResultOptions(const v1::ResultOptions& options) {
  if (v1::MaskFormat_IsValid(options.mask_format())) return absl::OkStatus();
  return BadValueError("mask_format", std::to_string(options.mask_format()), "a MaskFormat");
}

bool NeedsPictures(const v1::ResultOptions& options) { return options.frame() || options.crops(); }

void FillResult(const std::string& camera, const SharedResult& shared,
                const v1::ResultOptions& options, v1::Result& out) {
  const Result& result = shared.result();
  out.set_camera(camera);
  out.set_sequence(result.frame.sequence);
  out.set_source_seconds(result.frame.seconds);
  FillTime(result.frame.wall_time, *out.mutable_wall_time());
  out.set_width(result.mask.width());
  out.set_height(result.mask.height());
  out.set_state(ToProto(result.state));
  out.set_reason(ValidUtf8(result.reason));
  out.set_epoch(result.epoch);
  out.set_foreground_ratio(result.summary.foreground_ratio);
  out.set_motion(result.motion);
  for (const ZoneActivity& activity : result.zones) {
    v1::ZoneActivity& zone = *out.add_zones();
    zone.set_name(activity.name);
    zone.set_foreground_ratio(activity.ratio);
    zone.set_motion(activity.motion);
  }
  FillBoxes(result.Boxes(), out);
  FillEncodings(shared, options, out);
}

void FillCamera(const Feed& feed, const CameraOrigin& origin, v1::Camera& out) {
  const CameraStatus status = feed.camera().status();
  const CameraStats stats = feed.camera().stats();
  const CameraOptions options = feed.camera().options();
  out.set_name(feed.name());
  out.set_state(ToProto(status.state));
  out.set_reason(ValidUtf8(status.reason));
  out.set_width(status.size.width);
  out.set_height(status.size.height);
  out.set_epoch(status.epoch);
  out.set_frozen(status.frozen);
  out.set_frames_processed(stats.frames_processed);
  out.set_frames_dropped(FramesLost(stats));
  out.set_fps(stats.fps);
  out.set_foreground_ratio(stats.foreground_ratio);
  out.set_subscribers(feed.subscribers());
  for (const Setting<CameraOptions>& setting : CameraSettings()) {
    (*out.mutable_settings())[setting.key] =
        ValidUtf8(ShownValue(setting.key, setting.get(options)));
  }
  out.mutable_overridden()->Add(origin.overridden.begin(), origin.overridden.end());
  out.set_added_by_api(origin.added_by_api);
}

void FillEvent(const std::string& camera, const Event& event, v1::Event& out) {
  out.set_kind(ToProto(event.kind));
  out.set_camera(camera);
  out.set_zone(event.zone);
  out.set_reason(ValidUtf8(event.reason));
  FillTime(event.wall_time, *out.mutable_wall_time());
}

void FillTime(WallClock::time_point time, google::protobuf::Timestamp& out) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  out.set_seconds(seconds.time_since_epoch().count());
  out.set_nanos(static_cast<int32_t>(std::chrono::nanoseconds(time - seconds).count()));
}

}  // namespace rankmask
