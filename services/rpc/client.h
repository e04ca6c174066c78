#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>

#include "rankmask/v1/camera_service.pb.h"

namespace rankmask {

struct ClientOptions {
  std::string server;
  std::string token;
  bool tls = false;
  std::string authority_pem;  // Empty for the system's certificate authorities.
};

// Calls `take` with each response of a fresh subscription, and asks for the next only when it has
// returned true. OK once it returns false; otherwise why the stream ended. A replica's pointer to
// the owner of the first camera is followed.
absl::Status FollowResults(const ClientOptions& options, const v1::SubscribeRequest& subscription,
                           const std::function<bool(const v1::SubscribeFreshResponse&)>& take);

}  // namespace rankmask
