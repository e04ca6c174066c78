#pragma once

#include <absl/status/status.h>
#include <gst/gst.h>

#include "pipeline/address.h"

namespace rankmask {

// An error or a warning from a pipeline's bus, in words for the user that hold no secret.
// `has_data` says whether the input has given any bytes yet.
absl::Status ExplainBusMessage(GstMessage* message, const SourceAddress& address, bool has_data);

}  // namespace rankmask
