#include "solvers/batch/products.h"

#include <algorithm>
#include <vector>

#include "solvers/worker_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/batch/products.cc"
#include <hwy/foreach_target.h>  // Must come before highway.h.
//
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rankmask::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The kernels work on strips: a few rows of a matrix, copied so that their columns lie close
// together in the cache, and padded with zeros to whole vectors. Each keeps a 3 x 4 tile of sums in
// registers, and repeats the last column where a tile overhangs.
constexpr hn::CappedTag<double, 8> kTag;
using Lanes = hn::Vec<decltype(kTag)>;

HWY_INLINE void AddProducts(Lanes a0, Lanes a1, Lanes a2, Lanes b, Lanes& sum0, Lanes& sum1,
                            Lanes& sum2) {
  sum0 = hn::MulAdd(a0, b, sum0);
  sum1 = hn::MulAdd(a1, b, sum1);
  sum2 = hn::MulAdd(a2, b, sum2);
}

// out = a * b, for strips `a` and `out` of this height and stride. b is depth x width.
void MultiplyStrip(const double* a, const double* b, double* out, Index height, Index stride,
                   Index depth, Index width) {
  const auto lanes = static_cast<Index>(hn::Lanes(kTag));
  for (Index row = 0; row < height; row += 3 * lanes) {
    for (Index first = 0; first < width; first += 4) {
      const Index j[] = {first, std::min(first + 1, width - 1), std::min(first + 2, width - 1),
                         std::min(first + 3, width - 1)};
      Lanes s00 = hn::Zero(kTag), s10 = s00, s20 = s00, s01 = s00, s11 = s00, s21 = s00;
      Lanes s02 = s00, s12 = s00, s22 = s00, s03 = s00, s13 = s00, s23 = s00;
      for (Index k = 0; k < depth; ++k) {
        const double* column = a + k * stride + row;
        const Lanes a0 = hn::LoadU(kTag, column);
        const Lanes a1 = hn::LoadU(kTag, column + lanes);
        const Lanes a2 = hn::LoadU(kTag, column + 2 * lanes);
        AddProducts(a0, a1, a2, hn::Set(kTag, b[j[0] * depth + k]), s00, s10, s20);
        AddProducts(a0, a1, a2, hn::Set(kTag, b[j[1] * depth + k]), s01, s11, s21);
        AddProducts(a0, a1, a2, hn::Set(kTag, b[j[2] * depth + k]), s02, s12, s22);
        AddProducts(a0, a1, a2, hn::Set(kTag, b[j[3] * depth + k]), s03, s13, s23);
      }
      const auto store = [&](Index column, Lanes sum0, Lanes sum1, Lanes sum2) HWY_ATTR {
        hn::StoreU(sum0, kTag, out + column * stride + row);
        hn::StoreU(sum1, kTag, out + column * stride + row + lanes);
        hn::StoreU(sum2, kTag, out + column * stride + row + 2 * lanes);
      };
      store(j[0], s00, s10, s20);
      store(j[1], s01, s11, s21);
      store(j[2], s02, s12, s22);
      store(j[3], s03, s13, s23);
    }
  }
}

// out += a^T * b, for strips of this height and stride. If they are one strip, only the upper
// triangle is sure to be done.
void AddStripProduct(const double* a, const double* b, double* out, Index height, Index stride,
                     Index a_width, Index b_width) {
  const auto lanes = static_cast<Index>(hn::Lanes(kTag));
  for (Index j = 0; j < b_width; j += 4) {
    const double* b_column[4];
    for (int n = 0; n < 4; ++n) b_column[n] = b + std::min(j + n, b_width - 1) * stride;
    for (Index i = 0; i < (a == b ? std::min(j + 4, a_width) : a_width); i += 3) {
      const double* a_column[3];
      for (int n = 0; n < 3; ++n) a_column[n] = a + std::min(i + n, a_width - 1) * stride;
      Lanes s00 = hn::Zero(kTag), s10 = s00, s20 = s00, s01 = s00, s11 = s00, s21 = s00;
      Lanes s02 = s00, s12 = s00, s22 = s00, s03 = s00, s13 = s00, s23 = s00;
      for (Index row = 0; row < height; row += lanes) {
        const Lanes a0 = hn::LoadU(kTag, a_column[0] + row);
        const Lanes a1 = hn::LoadU(kTag, a_column[1] + row);
        const Lanes a2 = hn::LoadU(kTag, a_column[2] + row);
        AddProducts(a0, a1, a2, hn::LoadU(kTag, b_column[0] + row), s00, s10, s20);
        AddProducts(a0, a1, a2, hn::LoadU(kTag, b_column[1] + row), s01, s11, s21);
        AddProducts(a0, a1, a2, hn::LoadU(kTag, b_column[2] + row), s02, s12, s22);
        AddProducts(a0, a1, a2, hn::LoadU(kTag, b_column[3] + row), s03, s13, s23);
      }
      const auto add = [&](Index column, Lanes sum0, Lanes sum1, Lanes sum2) HWY_ATTR {
        if (column >= b_width) return;
        double* cell = out + column * a_width + i;
        cell[0] += hn::GetLane(hn::SumOfLanes(kTag, sum0));
        if (i + 1 < a_width) cell[1] += hn::GetLane(hn::SumOfLanes(kTag, sum1));
        if (i + 2 < a_width) cell[2] += hn::GetLane(hn::SumOfLanes(kTag, sum2));
      };
      add(j, s00, s10, s20);
      add(j + 1, s01, s11, s21);
      add(j + 2, s02, s12, s22);
      add(j + 3, s03, s13, s23);
    }
  }
}

}  // namespace rankmask::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankmask {

HWY_EXPORT(MultiplyStrip);
HWY_EXPORT(AddStripProduct);

namespace {

constexpr Index kTileHeight = 24;  // Three of the widest vectors.
constexpr Index kStripHeight = 17 * kTileHeight;

Index PaddedHeight(Index rows) {
  return std::min(kStripHeight, (rows + kTileHeight - 1) / kTileHeight * kTileHeight);
}

void CopyStrip(const Matrix& source, Index top, Index height, Matrix& strip) {
  strip.resize(PaddedHeight(source.rows()), source.cols());
  strip.topRows(height) = source.middleRows(top, height);
  strip.bottomRows(strip.rows() - height).setZero();
}

// Each thread takes one run of strips.
class StripRuns {
 public:
  StripRuns(Index rows, const WorkerPool* pool)
      : rows_(rows),
        strips_((rows + kStripHeight - 1) / kStripHeight),
        count_(static_cast<int>(std::clamp<Index>(strips_, 1, pool ? pool->threads() : 1))) {}

  int count() const { return count_; }
  void ForEachStrip(int run, absl::FunctionRef<void(Index top, Index height)> visit) const {
    for (Index strip = strips_ * run / count_; strip < strips_ * (run + 1) / count_; ++strip) {
      visit(strip * kStripHeight, std::min(kStripHeight, rows_ - strip * kStripHeight));
    }
  }

 private:
  Index rows_;
  Index strips_;
  int count_;
};

}  // namespace

void Multiply(const Matrix& a, const Matrix& b, Matrix& out, WorkerPool* pool) {
  out.resize(a.rows(), b.cols());
  const StripRuns runs(a.rows(), pool);
  ParallelFor(pool, runs.count(), [&](int run) {
    Matrix a_strip;
    Matrix out_strip(PaddedHeight(a.rows()), b.cols());
    runs.ForEachStrip(run, [&](Index top, Index height) {
      CopyStrip(a, top, height, a_strip);
      HWY_DYNAMIC_DISPATCH(MultiplyStrip)
      (a_strip.data(), b.data(), out_strip.data(), height, a_strip.rows(), b.rows(), b.cols());
      out.middleRows(top, height) = out_strip.topRows(height);
    });
  });
}

Matrix Times(const Matrix& a, const Matrix& b, WorkerPool* pool) {
  Matrix product;
  Multiply(a, b, product, pool);
  return product;
}

Matrix TransposeTimes(const Matrix& a, const Matrix& b, WorkerPool* pool) {
  const bool gram = &a == &b;
  const StripRuns runs(a.rows(), pool);
  std::vector<Matrix> sums(runs.count());
  ParallelFor(pool, runs.count(), [&](int run) {
    sums[run].setZero(a.cols(), b.cols());
    Matrix a_strip;
    Matrix b_strip;
    runs.ForEachStrip(run, [&](Index top, Index height) {
      CopyStrip(a, top, height, a_strip);
      if (!gram) CopyStrip(b, top, height, b_strip);
      HWY_DYNAMIC_DISPATCH(AddStripProduct)
      (a_strip.data(), gram ? a_strip.data() : b_strip.data(), sums[run].data(), height,
       a_strip.rows(), a.cols(), b.cols());
    });
  });
  Matrix product = std::move(sums[0]);
  for (int run = 1; run < runs.count(); ++run) product += sums[run];
  if (gram) product.triangularView<Eigen::StrictlyLower>() = product.transpose();
  return product;
}

}  // namespace rankmask
#endif
