#pragma once

#include <string>
#include <vector>

#include "solvers/mask/polygon.h"
#include "solvers/setting.h"

namespace rankmask {

// SolverSettings gives each field's range and meaning.
struct SolverOptions {
  double sensitivity = 0.5;
  double smallest_object_percent = 0.02;
  double hold_seconds = 120;
  std::vector<Polygon> ignore;

  std::string method = "tiled";
  std::string surrogate = "nncrpca";
  int max_rank = 4;
  int window_length = 15;
  int window_hop = 12;

  bool operator==(const SolverOptions& other) const = default;
};

const std::vector<Setting<SolverOptions>>& SolverSettings();

// Checks each field, and the rules that join fields.
absl::Status Validate(const SolverOptions& options);

// True if a running solver can go from one to the other with Solver::Retune and keep its model.
bool CanRetune(const SolverOptions& from, const SolverOptions& to);

}  // namespace rankmask
