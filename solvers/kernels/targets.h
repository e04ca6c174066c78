#pragma once

// Include before any Highway header. The kernels are written for vectors of up to 256 bits, which
// a plane of 64 cells fills well; wider machines run the AVX2 or NEON code.
#define HWY_DISABLED_TARGETS \
  (HWY_AVX3 | HWY_AVX3_DL | HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
