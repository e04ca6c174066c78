#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/penalties/penalty.h"

namespace rankmask {

// The names of the rank surrogates. "nncrpca" is the default and "nuclear" the convex one.
std::vector<std::string> SurrogateNames();

// The surrogate of this name, for singular values in units of the noise edge. `name` is one of
// SurrogateNames.
const Penalty& SurrogatePenalty(std::string_view name);

// A surrogate's proximal map for singular values in units of the noise edge, weighted so that
// values up to 1 become 0. `index` is the value's place, from 0 for the largest. Calling it never
// allocates, and many threads may call it at once.
using Shrinkage = std::function<double(double singular_value, int index)>;

// `name` is one of SurrogateNames.
Shrinkage MakeShrinkage(std::string_view name);

}  // namespace rankmask
