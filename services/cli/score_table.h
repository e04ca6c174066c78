#pragma once

#include <span>
#include <string>
#include <vector>

#include "services/cli/scoring.h"

namespace rankmask {

struct ClipScore {
  std::string clip;
  Score score;
};

struct MethodScores {
  std::string method;
  std::vector<ClipScore> clips;

  // Each clip weighs the same.
  double Mean(double (Score::*measure)() const) const;
};

std::string FormatScoreTable(std::span<const MethodScores> methods);
// {"METHOD": {"mean": {"f": ...}, "clips": {"CLIP": {"f": ...}}}}, on one line.
std::string FormatScoreJson(std::span<const MethodScores> methods);

}  // namespace rankmask
