#pragma once

#include <random>

#include "solvers/batch/products.h"

namespace rankmask {

// The singular values of a matrix, from the largest down, and its right singular vectors.
struct Spectrum {
  Vector values;
  Matrix vectors;
};

// Works through the Gram matrix a^T a, so it suits tall matrices. Squaring loses the values below
// about 1e-7 of the largest: those come back as 0.
Spectrum RightSpectrum(const Matrix& a, WorkerPool* pool = nullptr);

// An orthonormal basis for the columns, in their order. Those that add nothing are left out.
Matrix Orthonormalise(Matrix columns);

// The matrix with orthonormal columns that is nearest to a tall `a` of full rank.
Matrix PolarFactor(const Matrix& a);

// The `count` leading left singular vectors, or fewer if the rank is lower.
Matrix PrincipalAxes(const Matrix& a, Index count);

Matrix GaussianMatrix(Index rows, Index columns, std::mt19937& random);

// The value that this share of the others lies below.
double Quantile(Vector values, double share);

// The standard deviation of Gaussian noise, judged by the median size of these samples of it.
double RobustDeviation(const Vector& samples);

}  // namespace rankmask
