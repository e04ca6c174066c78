#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <filesystem>

#include "solvers/batch/products.h"

namespace rankmask {

// Reads a two-dimensional NumPy array of floats, integers or booleans, in either memory order and
// either byte order. `check_shape` may refuse it before any memory is taken.
absl::StatusOr<Matrix> ReadNpy(const std::filesystem::path& file,
                               absl::FunctionRef<absl::Status(Index, Index)> check_shape);

// Writes float64.
absl::Status WriteNpy(const std::filesystem::path& file, const Matrix& matrix, bool overwrite);

}  // namespace rankmask
