#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <span>

#include "pipeline/codecs/video_writer.h"
#include "pipeline/result.h"
#include "services/cli/output_file.h"
#include "services/cli/result_log.h"
#include "services/cli/run_command.h"

namespace rankmask {

// The files that `run` writes as it goes.
class RunOutputs {
 public:
  // Refuses outputs that would replace an input, each other or an earlier run's. Changes nothing.
  static absl::Status Check(const RunArgs& args);
  static absl::StatusOr<RunOutputs> Create(const RunArgs& args, double fps);

  absl::Status Write(const Result& result);
  absl::Status Finish(std::span<const Event> last_events);

 private:
  std::optional<ImageFolder> masks_;
  std::optional<ResultLog> boxes_;
  std::optional<ResultLog> events_;
  std::unique_ptr<VideoWriter> overlay_;
};

}  // namespace rankmask
