#include "solvers/kernels/seed.h"

#include "solvers/kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/kernels/seed.cc"
#include <hwy/foreach_target.h>

#include "solvers/kernels/cells-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {
namespace {

// The mean step between rows of chroma, in grey levels.
HWY_INLINE float ChromaGrain(const TileVector& pixels) {
  constexpr int kCompared = kCells - 2 * kCellsPerSide;  // Whole vectors with a row below them.
  DotProduct steps;
  for (const int plane : {kPlaneU, kPlaneV}) {
    for (int at = plane * kCells; at < plane * kCells + kCompared; at += kShortLanes) {
      steps.Add(hn::Abs(LoadShorts(&pixels[at]) - LoadShorts(&pixels[at + kCellsPerSide])),
                Short(1));
    }
  }
  return steps.Total() / (kLevel * 2 * kCompared);
}

// One frame shows no noise, but its fine detail is where noise and small motions will show.
HWY_INLINE void GuessNoise(const TileVector& pixels, CellBits cells, TileNoise& noise) {
  Cells<int16_t> slopes;
  DotProduct total;
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const CellShape shape = ShapeOf(pixels, cell);
    const Shorts slope = Length(hn::Abs(shape.across), hn::Abs(shape.down));
    StoreShorts(slope, &slopes[cell]);
    total.Add(slope, Short(1));
  }
  const Floats usual_slope = Float(total.Total() / kCells);
  const Floats grain = Float(ChromaGrain(pixels));
  for (int cell = 0; cell < kCells; cell += kFloatLanes) {
    const auto seed = [&](Floats variance, int16_t* deviation) HWY_ATTR {
      StoreVariance(hn::IfThenElse(FloatsIn(cells, cell), variance, LoadVariance(deviation)),
                    deviation);
    };
    const Floats detail = SquaredLength(LoadFloats(&slopes[cell]), usual_slope) *
                          Float(1 / (kCellLevel * kCellLevel));
    seed(detail * Float(0.2F), &noise.luma[cell]);
    seed(detail * Float(0.25F), &noise.texture[cell]);
    seed(Square(grain), &noise.chroma[cell]);
  }
}

}  // namespace

void SeedCells(const TileFit& fit, CellBits cells, TileBytes& mean, TileMemory& memory) {
  // The mean is kept without the frame's light, so the step to the frame is divided by the gain.
  const float quarter_inverse = 0.25F / std::max(fit.gain, 0.25F);
  for (int cell = 0; cell < kCells; cell += kShortLanes) {
    const auto chosen = ShortsIn(cells, cell);
    for (int at = cell; at < kTileValues; at += kCells) {
      const Shorts old = LoadFineMean(mean, memory, at);
      const Shorts difference = LoadShorts(&fit.pixels[at]) - LoadShorts(&fit.lit_mean[at]);
      const Shorts moved = hn::ShiftRight<kFineBits - kLevelBits>(old) +
                           Scale(hn::ShiftLeft<2>(difference), quarter_inverse);
      const Shorts seeded = Fine(hn::Clamp(moved, Short(0), Short(255 << kLevelBits)));
      StoreFineMean(hn::IfThenElse(chosen, seeded, old), mean, memory, at);
    }
    StoreShorts(hn::IfThenElse(chosen, Short(1), LoadShorts(&memory.samples[cell])),
                &memory.samples[cell]);
  }
  GuessNoise(fit.pixels, cells, memory.noise);
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankmask {

HWY_EXPORT(SeedCells);
void SeedCells(const TileFit& fit, CellBits cells, TileBytes& mean, TileMemory& memory) {
  HWY_DYNAMIC_DISPATCH(SeedCells)(fit, cells, mean, memory);
}

}  // namespace rankmask
#endif
