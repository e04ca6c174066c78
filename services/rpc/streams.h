#pragma once

#include <grpcpp/support/server_callback.h>

#include "pipeline/workers.h"
#include "rankmask/v1/camera_service.pb.h"
#include "services/fleet/hub.h"

namespace rankmask {

// What streams need. It outlives them.
struct StreamContext {
  Hub& hub;
  // Streams encode and write here, never on a camera's thread. Those that carry pictures have
  // threads of their own, so that they hold up no mask.
  Workers& quick_work;
  Workers& picture_work;
};

// Each reactor frees itself. If `admitted` is an error, the call ends with it at once.
grpc::ServerWriteReactor<v1::SubscribeResponse>* OpenResultStream(
    const StreamContext& context, const absl::Status& admitted,
    const v1::SubscribeRequest& request);
// Asks `admit` again when the subscription arrives, as the tokens may have changed by then.
grpc::ServerBidiReactor<v1::SubscribeFreshRequest, v1::SubscribeFreshResponse>* OpenFreshStream(
    const StreamContext& context, const std::function<absl::Status()>& admit);
grpc::ServerWriteReactor<v1::WatchEventsResponse>* OpenEventStream(
    const StreamContext& context, const absl::Status& admitted,
    const v1::WatchEventsRequest& request);

grpc::Status ToGrpc(const absl::Status& status);

}  // namespace rankmask
