#pragma once

#include "solvers/batch/problem.h"

namespace rankmask {

// Each has a file of its own, and a section of docs/methods.md.
Split SolveNncrpca(Problem& problem);
Split SolveNcrpca(Problem& problem);
Split SolveIalm(Problem& problem);
Split SolveGodec(Problem& problem);
Split SolveRegl1Alm(Problem& problem);
Split SolveOutlierPursuit(Problem& problem);

}  // namespace rankmask
