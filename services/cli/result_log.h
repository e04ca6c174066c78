#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <string_view>

#include "pipeline/result.h"
#include "services/cli/output_file.h"

namespace rankmask {

// Boxes or events as text: CSV if the file's name ends in .csv, and otherwise JSON Lines.
class ResultLog {
 public:
  static constexpr std::string_view kStdout = "-";

  static absl::StatusOr<ResultLog> ForBoxes(const std::string& path, bool overwrite);
  static absl::StatusOr<ResultLog> ForEvents(const std::string& path, bool overwrite);

  // A JSON line for the frame, or a CSV row for each of its boxes.
  absl::Status WriteBoxes(const Result& result);
  absl::Status WriteEvents(std::span<const Event> events);
  absl::Status Close() { return file_.Close(); }

 private:
  static absl::StatusOr<ResultLog> Create(const std::string& path, bool overwrite,
                                          std::string_view csv_header);
  ResultLog(OutputFile file, bool csv) : file_(std::move(file)), csv_(csv) {}

  OutputFile file_;
  bool csv_;
};

}  // namespace rankmask
