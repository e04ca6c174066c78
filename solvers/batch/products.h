#pragma once

#include <Eigen/Core>

namespace rankmask {

class WorkerPool;

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Eigen::Index;

// Products of tall matrices. Eigen's own use only the instructions of the oldest processor that
// the build allows, and take four times as long. `pool` may be null.

// out = a * b. `out` is neither operand, and keeps its storage if it has the right size.
void Multiply(const Matrix& a, const Matrix& b, Matrix& out, WorkerPool* pool = nullptr);
Matrix Times(const Matrix& a, const Matrix& b, WorkerPool* pool = nullptr);

// a^T * b. If both are one object, this Gram matrix costs half as much.
Matrix TransposeTimes(const Matrix& a, const Matrix& b, WorkerPool* pool = nullptr);

}  // namespace rankmask
