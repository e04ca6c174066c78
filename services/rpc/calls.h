#pragma once

#include <absl/status/status.h>

#include "rankmask/v1/camera_service.pb.h"
#include "services/fleet/fleet.h"

namespace rankmask {

// The unary calls, apart from any transport. They may block, and the caller checks the token.

absl::Status Answer(Fleet&, const v1::ListCamerasRequest&, v1::ListCamerasResponse&);
absl::Status Answer(Fleet&, const v1::GetCameraRequest&, v1::GetCameraResponse&);
absl::Status Answer(Fleet&, const v1::ListSettingsRequest&, v1::ListSettingsResponse&);
absl::Status Answer(Fleet&, const v1::ListReplicasRequest&, v1::ListReplicasResponse&);
absl::Status Answer(Fleet&, const v1::GetLatestResultRequest&, v1::GetLatestResultResponse&);
absl::Status Answer(Fleet&, const v1::GetFrameRequest&, v1::GetFrameResponse&);
absl::Status Answer(Fleet&, const v1::GetBackgroundRequest&, v1::GetBackgroundResponse&);

// These need Right::kAdmin.
absl::Status Answer(Fleet&, const v1::AddCameraRequest&, v1::AddCameraResponse&);
absl::Status Answer(Fleet&, const v1::UpdateCameraRequest&, v1::UpdateCameraResponse&);
absl::Status Answer(Fleet&, const v1::RemoveCameraRequest&, v1::RemoveCameraResponse&);
absl::Status Answer(Fleet&, const v1::ResetModelRequest&, v1::ResetModelResponse&);
absl::Status Answer(Fleet&, const v1::FreezeModelRequest&, v1::FreezeModelResponse&);

}  // namespace rankmask
