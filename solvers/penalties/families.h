#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/penalties/penalty.h"

namespace rankmask {

// s, whose sum is the nuclear norm.
class LinearPenalty final : public Penalty {
 public:
  double Value(double s) const override { return s; }
  double Slope(double /*s*/) const override { return 1; }
  double Proximal(double s, double weight) const override { return std::max(s - weight, 0.0); }
};

// height * s / (s + theta)
class GemanPenalty final : public Penalty {
 public:
  // (1 + rate) s / (1 + rate s)
  static GemanPenalty Nncrpca(double rate) { return {(1 + rate) / rate, 1 / rate}; }
  // (1 + gamma) s / (gamma + s)
  static GemanPenalty GammaNorm(double gamma) { return {1 + gamma, gamma}; }

  GemanPenalty(double height, double theta) : height_(height), theta_(theta) {}
  double Value(double s) const override { return height_ * s / (s + theta_); }
  double Slope(double s) const override { return height_ * theta_ / ((s + theta_) * (s + theta_)); }
  // Past the threshold, the minimiser is the largest root of a cubic.
  double Proximal(double s, double weight) const override {
    const double tau = weight * height_;
    const bool convex = tau <= theta_ * theta_ / 2;
    if (s <= (convex ? tau / theta_ : std::sqrt(2 * tau) - theta_ / 2)) return 0;
    const double shifted = s + theta_;
    const double cosine = 1 - 27 * tau * theta_ / (2 * shifted * shifted * shifted);
    const double angle = std::acos(std::max(cosine, -1.0));
    return std::max((2 * shifted * std::cos(angle / 3) + s - 2 * theta_) / 3, 0.0);
  }

 private:
  double height_;
  double theta_;
};

// s^p, for 0 < p < 1
class PowerPenalty : public Penalty {
 public:
  explicit PowerPenalty(double p) : p_(p) {}
  double Value(double s) const override { return std::pow(s, p_); }
  double Slope(double s) const override { return p_ * std::pow(s, p_ - 1); }

 private:
  double p_;
};

// sqrt(1 + i) * s^p for the value at place i
class WeightedSchattenPenalty final : public PowerPenalty {
 public:
  using PowerPenalty::PowerPenalty;
  double PlaceWeight(int index) const override { return std::sqrt(1.0 + index); }
};

// height * log(1 + (s / width)^p), for 0 < p <= 1
class LogPenalty final : public Penalty {
 public:
  // Fazel's log(s + delta), less its value at 0
  static LogPenalty LogDet(double delta) { return {1, delta, 1}; }
  // log(gamma s + 1) / log(gamma + 1)
  static LogPenalty Logarithm(double gamma) { return {1 / std::log1p(gamma), 1 / gamma, 1}; }

  LogPenalty(double height, double width, double p) : height_(height), width_(width), p_(p) {}
  double Value(double s) const override { return height_ * std::log1p(std::pow(s / width_, p_)); }
  double Slope(double s) const override {
    return height_ * p_ / (s + width_ * std::pow(s / width_, 1 - p_));
  }

 private:
  double height_;
  double width_;
  double p_;
};

// height * (1 - exp(-rate s))
class ExponentialPenalty final : public Penalty {
 public:
  static ExponentialPenalty Laplace(double gamma) { return {1, 1 / gamma}; }
  static ExponentialPenalty Etp(double gamma) { return {-1 / std::expm1(-gamma), gamma}; }

  ExponentialPenalty(double height, double rate) : height_(height), rate_(rate) {}
  double Value(double s) const override { return -height_ * std::expm1(-rate_ * s); }
  double Slope(double s) const override { return height_ * rate_ * std::exp(-rate_ * s); }

 private:
  double height_;
  double rate_;
};

// Slope 1 up to `knee`, falling evenly to 0 at `end`, and flat from there.
class TaperedPenalty final : public Penalty {
 public:
  static TaperedPenalty Scad(double gamma) { return {1, gamma}; }
  static TaperedPenalty Mcp(double gamma) { return {0, gamma}; }
  static TaperedPenalty CappedL1(double cap) { return {cap, cap}; }

  TaperedPenalty(double knee, double end) : knee_(knee), end_(end) {}
  double Value(double s) const override {
    if (s <= knee_) return s;
    return knee_ + (std::min(s, end_) - knee_) * (1 + Slope(s)) / 2;
  }
  double Slope(double s) const override {
    if (s >= end_) return 0;
    return s <= knee_ ? 1 : (end_ - s) / (end_ - knee_);
  }
  // Each piece offers its own minimiser. Where the taper is concave, its ends cover it.
  double Proximal(double s, double weight) const override {
    const double taper = end_ - knee_;
    const double on_taper = taper > weight ? (s * taper - weight * end_) / (taper - weight) : 0;
    return BestOf(
        {std::min(s - weight, knee_), std::clamp(on_taper, knee_, end_), std::max(s, end_)}, s,
        weight);
  }

 private:
  double knee_;
  double end_;
};

}  // namespace rankmask
