#pragma once

#include <absl/status/status.h>

#include <string>
#include <vector>

namespace rankmask {

// An empty path asks for nothing.
struct EvalArgs {
  std::vector<std::string> clips;  // Each a labelled clip or a tree of them.
  std::vector<std::string> assignments;
  std::string masks;               // Scored in place of the product's.
  std::vector<std::string> peers;  // From kPeerNames.
  int every = 1;
  double scale = 1;
  int threads = 0;  // Zero for the cores available.

  bool json = false;
  double min_f = 0;
  std::string error_sheets;
  std::string error_videos;
  bool overwrite = false;
};

// Scores masks against labels by CDnet's rules.
absl::Status EvalCommand(const EvalArgs& args);

}  // namespace rankmask
