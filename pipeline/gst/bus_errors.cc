#include "pipeline/gst/bus_errors.h"

#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include "pipeline/gst/handles.h"

namespace rankmask {

absl::Status ExplainBusMessage(GstMessage* message, const SourceAddress& address, bool has_data) {
  GError* raw_error = nullptr;
  char* raw_debug = nullptr;
  const bool fatal = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
  (fatal ? gst_message_parse_error : gst_message_parse_warning)(message, &raw_error, &raw_debug);
  const Handle<GError, g_error_free> error(raw_error);
  const std::string debug = TakeString(raw_debug);

  // The first line of the debug text is a place in GStreamer's source; the cause follows.
  const size_t line_end = debug.find('\n');
  std::string cause = line_end == std::string::npos ? "" : debug.substr(line_end + 1);
  cause = RedactMessage(cause.substr(0, cause.find(", URL:")), address);
  const auto is = [&](int code) {
    return g_error_matches(error.get(), GST_RESOURCE_ERROR, code) != FALSE;
  };

  const bool network = address.kind == SourceKind::kRtsp || address.kind == SourceKind::kHttp;
  if (network && (is(GST_RESOURCE_ERROR_NOT_AUTHORIZED) ||
                  absl::StrContains(cause, "authentication protocol"))) {
    return absl::UnauthenticatedError(address.username.empty()
                                          ? "the camera asks for a username and a password"
                                          : "the camera refused the username or the password");
  }
  // souphttpsrc gives no cause for a connection that fails, only a general stream error.
  const bool http_failed =
      address.kind == SourceKind::kHttp && !has_data && error->domain == GST_STREAM_ERROR;
  if (http_failed || absl::StrContains(cause, "Failed to connect")) {
    const bool tls = address.location.starts_with("rtsps") || address.location.starts_with("https");
    return absl::UnavailableError(
        tls ? "could not connect; check the host, the port and the certificate (tls_ca_file)"
            : "could not connect; check the host and the port");
  }
  if (address.kind == SourceKind::kHttp && absl::StrContains(cause, " (30")) {
    return absl::FailedPreconditionError("the server redirects; give the final address");
  }
  std::string text(absl::StripSuffix(RedactMessage(error->message, address), "."));
  if (!cause.empty()) text = absl::StartsWith(cause, text) ? cause : text + ": " + cause;
  return error->domain == GST_RESOURCE_ERROR ? absl::UnavailableError(text)
                                             : absl::DataLossError(text);
}

}  // namespace rankmask
