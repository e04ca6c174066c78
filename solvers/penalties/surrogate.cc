#include "solvers/penalties/surrogate.h"

#include <memory>
#include <stdexcept>

#include "solvers/penalties/families.h"

namespace rankmask {
namespace {

struct Surrogate {
  template <typename Family>
  Surrogate(std::string_view name, Family family)
      : name(name), penalty(std::make_shared<Family>(family)) {}

  std::string_view name;
  std::shared_ptr<const Penalty> penalty;
};

// Shape parameters are in units of the noise edge, so one value serves data of any scale.
const std::vector<Surrogate>& Surrogates() {
  static const std::vector<Surrogate> kSurrogates = {
      {"nncrpca", GemanPenalty::Nncrpca(2)},
      {"nuclear", LinearPenalty()},
      {"gamma", GemanPenalty::GammaNorm(0.01)},
      {"geman", GemanPenalty(1, 1.5)},
      {"log-det", LogPenalty::LogDet(0.5)},
      {"logarithm", LogPenalty::Logarithm(10)},
      {"llp", LogPenalty(1, 1, 0.5)},
      {"lp", PowerPenalty(0.5)},
      {"weighted-schatten", WeightedSchattenPenalty(0.5)},
      {"scad", TaperedPenalty::Scad(3.7)},
      {"mcp", TaperedPenalty::Mcp(2)},
      {"capped-l1", TaperedPenalty::CappedL1(1.5)},
      {"laplace", ExponentialPenalty::Laplace(1)},
      {"etp", ExponentialPenalty::Etp(2)},
  };
  return kSurrogates;
}

}  // namespace

std::vector<std::string> SurrogateNames() {
  std::vector<std::string> names;
  for (const Surrogate& surrogate : Surrogates()) names.emplace_back(surrogate.name);
  return names;
}

const Penalty& SurrogatePenalty(std::string_view name) {
  for (const Surrogate& surrogate : Surrogates()) {
    if (surrogate.name == name) return *surrogate.penalty;
  }
  throw std::logic_error("a surrogate's name was not validated");
}

Shrinkage MakeShrinkage(std::string_view name) {
  const Penalty* penalty = &SurrogatePenalty(name);
  return [penalty, weight = UnitThresholdWeight(*penalty)](double s, int index) {
    return s <= 1 ? 0 : penalty->Proximal(s, weight * penalty->PlaceWeight(index));
  };
}

}  // namespace rankmask
