#pragma once

#include <absl/status/status.h>
#include <gst/gst.h>

#include "pipeline/address.h"

namespace rankmask {

// An error or a warning from a pipeline's bus, in words for the user that hold no secret.
absl::Status ExplainBusMessage(GstMessage* message, const SourceAddress& address);

}  // namespace rankmask
