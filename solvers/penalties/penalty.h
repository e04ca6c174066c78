#pragma once

#include <initializer_list>

namespace rankmask {

// A concave, nondecreasing function f of a singular value s >= 0, with f(0) = 0. Its sum over a
// matrix's singular values stands in for the rank.
class Penalty {
 public:
  virtual ~Penalty() = default;

  virtual double Value(double s) const = 0;
  // A supergradient. It may be infinite at 0.
  virtual double Slope(double s) const = 0;

  // The global minimiser over x >= 0 of (x - s)^2 / 2 + weight * f(x). This version holds for any
  // penalty with a convex slope; the others, and those with a closed form, override it.
  virtual double Proximal(double s, double weight) const;

  // A factor on the penalty of the singular value at this place, from 0 for the largest. It is 1
  // at 0 and never falls, so that shrinking keeps the values in order.
  virtual double PlaceWeight(int /*index*/) const { return 1; }

 protected:
  // Of 0 and the positive candidates, the one with the lowest proximal objective.
  double BestOf(std::initializer_list<double> candidates, double s, double weight) const;
};

// The weight at which the proximal map sends exactly the values up to 1 to 0.
double UnitThresholdWeight(const Penalty& penalty);

}  // namespace rankmask
