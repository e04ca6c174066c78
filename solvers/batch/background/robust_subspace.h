#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "solvers/batch/products.h"

namespace rankmask {

// Both take centred samples, one a column, of which some may be wild. They return an orthonormal
// basis of at most `rank` vectors for the rest.

// HR-PCA, as surveyed by Vaswani et al. (2018).
Matrix FitHrpca(const Matrix& samples, Index rank);
// DLPCA, with p = 1 and an orthonormal recovery matrix.
Matrix FitDlpca(const Matrix& samples, Index rank);

// "hrpca", the default, then "dlpca" and "none".
std::vector<std::string> FrameFilterNames();

// Says which frames are damaged as a whole: those of which much lies far from the subspace of the
// others. Each column holds a frame's grey levels. Under half are ever marked.
std::vector<bool> FindDamagedFrames(const Matrix& frames, std::string_view filter);

// Each row's median.
Vector MedianColumn(const Matrix& columns);

}  // namespace rankmask
