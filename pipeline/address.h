#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace rankmask {

enum class SourceKind : uint8_t {
  kPath,    // A video file or a folder of images, as a path or a file:// URL.
  kDevice,  // /dev/video*, or a link under /dev/v4l/.
  kRtsp,    // rtsp:// and rtsps://
  kHttp,    // http:// and https://
  kDemo,    // demo://
};

// A source as the user wrote it, taken apart.
struct SourceAddress {
  SourceKind kind = SourceKind::kPath;
  // A path, or the URL without its user part. Its query may still hold a secret.
  std::string location;
  // Percent-decoded.
  std::string username;
  std::string password;
};

// Touches neither disk nor network. Errors hold no secret.
absl::StatusOr<SourceAddress> ParseAddress(std::string_view address);

// The address as it may be shown, with its user part and its query hidden:
// rtsp://***@host/path?***. Takes malformed addresses too.
std::string RedactAddress(std::string_view address);

// Makes a library's or a server's message fit to show: one line of UTF-8, without URLs and without
// the address's secrets.
std::string RedactMessage(std::string_view message, const SourceAddress& address);

}  // namespace rankmask
