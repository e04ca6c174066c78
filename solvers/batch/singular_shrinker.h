#pragma once

#include <random>

#include "solvers/batch/bases.h"
#include "solvers/penalties/surrogate.h"

namespace rankmask {

// Shrinks the singular values of a matrix Z that changes little from one call to the next.
//
// While few values survive, the Gram matrix is taken in a small basis: the right vectors of the
// last result, and a power step from its left vectors with a few spare ones. The basis widens until
// spare values go to zero. The result is then the exact proximal map among the matrices with rows
// in that basis, the last result is one of those, and so a descent method still descends.
class SingularShrinker {
 public:
  explicit SingularShrinker(WorkerPool* pool) : pool_(pool) {}

  // Replaces each singular value s of `z` by threshold * shrink(s / threshold), and returns those
  // that stay above zero, from the largest down.
  Vector Shrink(Matrix& z, double threshold, const Shrinkage& shrink);

 private:
  Vector ShrinkTall(Matrix& z, double threshold, const Shrinkage& shrink);
  Spectrum LeadingSpectrum(const Matrix& z, Index width);

  WorkerPool* pool_;
  Matrix kept_right_;
  Matrix left_;  // Z times the leading right vectors, the spare ones included.
  std::mt19937 random_{1};
};

}  // namespace rankmask
