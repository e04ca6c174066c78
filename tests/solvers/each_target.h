#pragma once

#include "solvers/kernels/targets.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <opencv2/core.hpp>

namespace rankmask {

// Runs seeded trials of a check on each instruction set that was built and that this machine has.
template <typename Check>
void OnEachTarget(Check check, int trials = 40) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    cv::RNG random(1);
    for (int trial = 0; trial < trials && !testing::Test::HasFailure(); ++trial) {
      SCOPED_TRACE(testing::Message() << hwy::TargetName(target) << ", trial " << trial);
      check(random);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace rankmask
