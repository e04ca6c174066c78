#include "solvers/penalties/penalty.h"

#include <cmath>

namespace rankmask {

// The minimiser is 0 or the largest root of g(x) = x - s + weight * f'(x). As g is convex, secants
// that start at s close in on that root from the right, and stop rising if there is none.
double Penalty::Proximal(double s, double weight) const {
  constexpr int kMaxSecants = 100;
  constexpr double kPrecision = 1e-13;
  if (s <= 0) return 0;
  double previous = s;
  double previous_g = weight * Slope(s);
  double x = s - previous_g;
  for (int secant = 0; secant < kMaxSecants && x > 0 && previous - x > kPrecision * s; ++secant) {
    const double g = x - s + weight * Slope(x);
    if (g >= previous_g) break;
    const double step = g * (previous - x) / (previous_g - g);
    previous = x;
    previous_g = g;
    x -= step;
  }
  return BestOf({x}, s, weight);
}

double Penalty::BestOf(std::initializer_list<double> candidates, double s, double weight) const {
  double best = 0;
  double best_gain = 0;
  for (const double x : candidates) {
    if (!(x > 0)) continue;
    const double gain_over_zero = x * (s - x / 2) - weight * Value(x);
    if (gain_over_zero > best_gain) {
      best = x;
      best_gain = gain_over_zero;
    }
  }
  return best;
}

double UnitThresholdWeight(const Penalty& penalty) {
  constexpr int kBisections = 60;
  double too_light = 1e-9;
  double enough = 1e9;
  for (int bisection = 0; bisection < kBisections; ++bisection) {
    const double middle = std::sqrt(too_light * enough);
    (penalty.Proximal(1, middle) > 0 ? too_light : enough) = middle;
  }
  return enough;
}

}  // namespace rankmask
