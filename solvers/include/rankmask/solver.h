#pragma once

// What programs outside this project include to use the solver. See docs/library.md.

#include "solvers/mask/components.h"  // IWYU pragma: export
#include "solvers/solver.h"           // IWYU pragma: export
#include "solvers/worker_pool.h"      // IWYU pragma: export
