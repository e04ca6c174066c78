#pragma once

#include <absl/status/status.h>

#include <string>

#include "rankmask/v1/camera.pb.h"
#include "rankmask/v1/result.pb.h"
#include "services/fleet/fleet.h"

namespace rankmask {

// gRPC's default limit on what a client receives.
inline constexpr size_t kMaxResponseBytes = 4 << 20;
inline constexpr size_t kMaxBoxes = 4096;

// A protobuf string that is not UTF-8, as a file's name may be, would spoil its whole message.
std::string ValidUtf8(const std::string& text);

absl::Status CheckResultOptions(const v1::ResultOptions& options);
// True if filling the result takes long enough to hold up other subscribers.
bool NeedsPictures(const v1::ResultOptions& options);

// Leaves `dropped` to the caller. The message stays under kMaxResponseBytes.
void FillResult(const std::string& camera, const SharedResult& shared,
                const v1::ResultOptions& options, v1::Result& out);
void FillCamera(const Feed& feed, const CameraOrigin& origin, v1::Camera& out);
void FillEvent(const std::string& camera, const Event& event, v1::Event& out);
void FillTime(WallClock::time_point time, google::protobuf::Timestamp& out);

}  // namespace rankmask
