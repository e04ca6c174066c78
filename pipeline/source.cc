#include "pipeline/source.h"

#include "pipeline/gst/gst_source.h"
#include "pipeline/sources/sources.h"
#include "solvers/status_macros.h"

namespace rankmask {

absl::StatusOr<std::unique_ptr<Source>> MakeSource(const std::string& address,
                                                   const SourceOptions& options,
                                                   Playback playback) {
  ASSIGN_OR_RETURN(SourceAddress parsed, ParseAddress(address));
  std::unique_ptr<Source> recording;
  if (parsed.kind == SourceKind::kDemo) {
    ASSIGN_OR_RETURN(recording, MakeDemoSource(parsed.location, playback));
  } else if (parsed.kind == SourceKind::kPath) {
    recording = MakePathSource(parsed, options, playback);
  } else {
    // What the URL itself says is the more specific: the settings may be defaults for all cameras.
    if (parsed.username.empty()) parsed.username = options.username;
    if (parsed.password.empty()) parsed.password = options.password;
    return MakeGstSource(std::move(parsed), options, playback);
  }
  if (playback == Playback::kLive) return MakeLoopingSource(std::move(recording));
  return recording;
}

}  // namespace rankmask
