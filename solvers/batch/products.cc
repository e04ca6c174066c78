#include "solvers/batch/products.h"

#include <algorithm>
#include <array>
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

// The kernels work on strips: runs of rows, a whole number of tiles high. Each keeps a 3 x 4 tile
// of vector sums in registers, and repeats the last column where a tile overhangs.
constexpr hn::CappedTag<double, 8> kTag;
using Lanes = hn::Vec<decltype(kTag)>;

HWY_INLINE void AddProducts(Lanes a0, Lanes a1, Lanes a2, Lanes b, Lanes& sum0, Lanes& sum1,
                            Lanes& sum2) {
  sum0 = hn::MulAdd(a0, b, sum0);
  sum1 = hn::MulAdd(a1, b, sum1);
  sum2 = hn::MulAdd(a2, b, sum2);
}

// out = a * b, for these rows. It reads eight columns of `a` at a time, from top to bottom, which
// the processor's prefetcher can follow.
void MultiplyStrip(const Matrix& a, const Matrix& b, Matrix& out, Index top, Index bottom) {
  constexpr Index kDepth = 8;
  const auto lanes = static_cast<Index>(hn::Lanes(kTag));
  const Index stride = a.rows();
  for (Index j = 0; j < b.cols(); j += 4) {
    for (Index first = 0; first < a.cols(); first += kDepth) {
      const Index depth = std::min(kDepth, a.cols() - first);
      const double* a_block = &a(0, first);
      std::array<const double*, 4> b_column{};
      std::array<double*, 4> out_column{};
      for (int n = 0; n < 4; ++n) {
        b_column[n] = &b(first, std::min(j + n, b.cols() - 1));
        out_column[n] = &out(0, std::min(j + n, b.cols() - 1));
      }
      for (Index row = top; row < bottom; row += 3 * lanes) {
        const auto load = [&](int n, int part) HWY_ATTR {
          return first == 0 ? hn::Zero(kTag) : hn::LoadU(kTag, out_column[n] + row + part * lanes);
        };
        Lanes s00 = load(0, 0), s10 = load(0, 1), s20 = load(0, 2);
        Lanes s01 = load(1, 0), s11 = load(1, 1), s21 = load(1, 2);
        Lanes s02 = load(2, 0), s12 = load(2, 1), s22 = load(2, 2);
        Lanes s03 = load(3, 0), s13 = load(3, 1), s23 = load(3, 2);
        for (Index k = 0; k < depth; ++k) {
          const double* column = a_block + k * stride + row;
          const Lanes a0 = hn::LoadU(kTag, column);
          const Lanes a1 = hn::LoadU(kTag, column + lanes);
          const Lanes a2 = hn::LoadU(kTag, column + 2 * lanes);
          AddProducts(a0, a1, a2, hn::Set(kTag, b_column[0][k]), s00, s10, s20);
          AddProducts(a0, a1, a2, hn::Set(kTag, b_column[1][k]), s01, s11, s21);
          AddProducts(a0, a1, a2, hn::Set(kTag, b_column[2][k]), s02, s12, s22);
          AddProducts(a0, a1, a2, hn::Set(kTag, b_column[3][k]), s03, s13, s23);
        }
        const auto store = [&](int n, Lanes sum0, Lanes sum1, Lanes sum2) HWY_ATTR {
          hn::StoreU(sum0, kTag, out_column[n] + row);
          hn::StoreU(sum1, kTag, out_column[n] + row + lanes);
          hn::StoreU(sum2, kTag, out_column[n] + row + 2 * lanes);
        };
        store(0, s00, s10, s20);
        store(1, s01, s11, s21);
        store(2, s02, s12, s22);
        store(3, s03, s13, s23);
      }
    }
  }
}

// out += a^T * b, over these rows. If they are one matrix, only the upper triangle is sure to be
// done.
void AddStripProduct(const Matrix& a, const Matrix& b, Matrix& out, Index top, Index bottom) {
  const auto lanes = static_cast<Index>(hn::Lanes(kTag));
  for (Index j = 0; j < b.cols(); j += 4) {
    std::array<const double*, 4> b_column{};
    for (int n = 0; n < 4; ++n) b_column[n] = &b(0, std::min(j + n, b.cols() - 1));
    for (Index i = 0; i < (&a == &b ? std::min(j + 4, a.cols()) : a.cols()); i += 3) {
      std::array<const double*, 3> a_column{};
      for (int n = 0; n < 3; ++n) a_column[n] = &a(0, std::min(i + n, a.cols() - 1));
      Lanes s00 = hn::Zero(kTag), s10 = s00, s20 = s00, s01 = s00, s11 = s00, s21 = s00;
      Lanes s02 = s00, s12 = s00, s22 = s00, s03 = s00, s13 = s00, s23 = s00;
      for (Index row = top; row < bottom; row += lanes) {
        const Lanes a0 = hn::LoadU(kTag, a_column[0] + row);
        const Lanes a1 = hn::LoadU(kTag, a_column[1] + row);
        const Lanes a2 = hn::LoadU(kTag, a_column[2] + row);
        AddProducts(a0, a1, a2, hn::LoadU(kTag, b_column[0] + row), s00, s10, s20);
        AddProducts(a0, a1, a2, hn::LoadU(kTag, b_column[1] + row), s01, s11, s21);
        AddProducts(a0, a1, a2, hn::LoadU(kTag, b_column[2] + row), s02, s12, s22);
        AddProducts(a0, a1, a2, hn::LoadU(kTag, b_column[3] + row), s03, s13, s23);
      }
      const auto add = [&](Index column, Lanes sum0, Lanes sum1, Lanes sum2) HWY_ATTR {
        if (column >= b.cols()) return;
        out(i, column) += hn::GetLane(hn::SumOfLanes(kTag, sum0));
        if (i + 1 < a.cols()) out(i + 1, column) += hn::GetLane(hn::SumOfLanes(kTag, sum1));
        if (i + 2 < a.cols()) out(i + 2, column) += hn::GetLane(hn::SumOfLanes(kTag, sum2));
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

// The rows that fill no whole tile, padded with zeros to one.
Matrix LastTile(const Matrix& a) {
  Matrix tile = Matrix::Zero(kTileHeight, a.cols());
  tile.topRows(a.rows() % kTileHeight) = a.bottomRows(a.rows() % kTileHeight);
  return tile;
}

int RunCount(Index rows, const WorkerPool* pool) {
  constexpr Index kShortestRun = 240;
  return static_cast<int>(std::clamp<Index>(rows / kShortestRun, 1, pool ? pool->threads() : 1));
}

// Each thread takes one run of the whole tiles. A thin product waits for memory and wants long
// strips; a wide one reads each strip many times, and wants it to stay in the cache.
void ForEachStrip(const Matrix& a, const Matrix& b, WorkerPool* pool,
                  absl::FunctionRef<void(int run, Index top, Index bottom)> visit) {
  const Index height = kTileHeight * (std::min(a.cols(), b.cols()) <= 16 ? 64 : 16);
  const Index tiles = a.rows() / kTileHeight;
  const int runs = RunCount(a.rows(), pool);
  ParallelFor(pool, runs, [&](int run) {
    const Index end = tiles * (run + 1) / runs * kTileHeight;
    for (Index top = tiles * run / runs * kTileHeight; top < end; top += height) {
      visit(run, top, std::min(top + height, end));
    }
  });
}

}  // namespace

void Multiply(const Matrix& a, const Matrix& b, Matrix& out, WorkerPool* pool) {
  out.resize(a.rows(), b.cols());
  if (a.cols() == 0) out.setZero();
  Matrix last = Matrix::Zero(kTileHeight, b.cols());
  HWY_DYNAMIC_DISPATCH(MultiplyStrip)(LastTile(a), b, last, 0, kTileHeight);
  out.bottomRows(a.rows() % kTileHeight) = last.topRows(a.rows() % kTileHeight);
  ForEachStrip(a, b, pool, [&](int /*run*/, Index top, Index bottom) {
    HWY_DYNAMIC_DISPATCH(MultiplyStrip)(a, b, out, top, bottom);
  });
}

Matrix Times(const Matrix& a, const Matrix& b, WorkerPool* pool) {
  Matrix product;
  Multiply(a, b, product, pool);
  return product;
}

Matrix TransposeTimes(const Matrix& a, const Matrix& b, WorkerPool* pool) {
  std::vector<Matrix> sums(RunCount(a.rows(), pool), Matrix::Zero(a.cols(), b.cols()));
  HWY_DYNAMIC_DISPATCH(AddStripProduct)(LastTile(a), LastTile(b), sums[0], 0, kTileHeight);
  ForEachStrip(a, b, pool, [&](int run, Index top, Index bottom) {
    HWY_DYNAMIC_DISPATCH(AddStripProduct)(a, b, sums[run], top, bottom);
  });
  Matrix product = std::move(sums[0]);
  for (size_t run = 1; run < sums.size(); ++run) product += sums[run];
  if (&a == &b) product.triangularView<Eigen::StrictlyLower>() = product.transpose();
  return product;
}

}  // namespace rankmask
#endif
