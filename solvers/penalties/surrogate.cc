#include "solvers/penalties/surrogate.h"

#include <algorithm>
#include <cmath>

namespace rankmask {

std::vector<std::string> SurrogateNames() { return {"nncrpca", "nuclear"}; }

Shrinkage MakeShrinkage(std::string_view name) {
  if (name == "nuclear") return [](double s, int) { return std::max(s - 1, 0.0); };
  return [](double s, int) {
    constexpr double kTheta = 0.5;
    constexpr double kTau = (1 + kTheta / 2) * (1 + kTheta / 2) / 2;
    if (s <= 1) return 0.0;
    const double phi = std::acos(1 - 27 * kTau * kTheta / (2 * std::pow(kTheta + s, 3)));
    return (2 * (kTheta + s) * std::cos(phi / 3) - 2 * kTheta + s) / 3;
  };
}

}  // namespace rankmask
