#include "solvers/tiled/lighting.h"

#include <algorithm>

namespace rankmask {
namespace {

constexpr float kLeastGain = 0.1F;
constexpr float kMostGain = 7;
constexpr float kWhiteLevel = 255 - kBlackLevel;
constexpr float kDarkLevel = 8;  // Near black a ratio is mostly noise.
constexpr float kMaskedTrust = 0.1F;
constexpr float kWholeFrameTrust = 0.002F;
constexpr float kFarShare = 0.1F;
constexpr float kReachTiles = 1.5F;

float Square(float x) { return x * x; }
float Clearness(CellBits masked) { return masked != 0 ? kMaskedTrust : 1; }

// A straight line through weighted points, pulled towards y = x.
class LineFit {
 public:
  void Add(float x, float y, float weight) {
    weight_ += weight;
    x_ += weight * x;
    y_ += weight * y;
    xx_ += weight * x * x;
    xy_ += weight * x * y;
  }
  // `pull` is the spread of x, as a variance, at which the points count as much as `usual`.
  float Slope(float usual, float pull) const {
    return static_cast<float>((xy_ - x_ * y_ / weight_ + pull * weight_ * usual) /
                              (xx_ - x_ * x_ / weight_ + pull * weight_));
  }
  float Ratio(float pull) const {
    return static_cast<float>((xy_ + pull * weight_) / (xx_ + pull * weight_));
  }
  float Offset(float slope) const { return static_cast<float>((y_ - slope * x_) / weight_); }

 private:
  float weight_ = 1e-9F;
  float x_ = 0;
  float y_ = 0;
  float xx_ = 0;
  float xy_ = 0;
};

// Smoothing forwards and backwards along each axis gives a wide kernel at a fixed cost.
void SmoothWidely(TileArray& values, float reach) {
  const float carry = reach / (1 + reach);
  const auto blend = [carry](auto line, auto before) { line += carry * (before - line); };
  for (Eigen::Index i = 1; i < values.cols(); ++i) blend(values.col(i), values.col(i - 1));
  for (Eigen::Index i = values.cols() - 1; i > 0; --i) blend(values.col(i - 1), values.col(i));
  for (Eigen::Index i = 1; i < values.rows(); ++i) blend(values.row(i), values.row(i - 1));
  for (Eigen::Index i = values.rows() - 1; i > 0; --i) blend(values.row(i - 1), values.row(i));
}

// How ill the gains that fit the tiles' levels, given this offset, fit their textures.
float TextureMisfit(const Model& model, const Moments& frame, float offset) {
  const Moments& mean = model.moments;
  float total = 0;
  SurveyTiles(model.grid, [&](int column, int row) {
    const int tile = model.grid.Index(column, row);
    const float gain = (frame.level(tile) - offset) / std::max(mean.level(tile), kDarkLevel);
    const float misfit = std::abs(frame.contrast(tile) -
                                  gain * (2 * frame.covariance(tile) - gain * mean.contrast(tile)));
    total += misfit / (misfit + 0.05F * frame.contrast(tile) + 6);
  });
  return total;
}

// The sums of each 2x2 block.
auto AroundCorners(const TileArray& values) {
  const auto part = [&](int x, int y) {
    return values.block(x, y, values.rows() - 1, values.cols() - 1);
  };
  return part(0, 0) + part(1, 0) + part(0, 1) + part(1, 1);
}

}  // namespace

Lighting::Lighting(const Grid& grid) : grid_(grid) {
  for (TileArray* array : {&clear_, &gain_, &chroma_gain_, &misfit_, &chroma_misfit_}) {
    array->setOnes(grid.columns, grid.rows);
  }
  for (TileArray* array : {&trust_, &trusted_gain_, &wide_[0], &wide_[1]}) {
    array->setZero(grid.columns + 2, grid.rows + 2);
  }
  corners_.setOnes(grid.columns + 1, grid.rows + 1);
}

void Lighting::FinishRow(const Model& model, const Moments& frame, int row) {
  const auto corners = [&](int right, int down) {
    return corners_.col(row + down).segment(right, grid_.columns);
  };
  gain_.col(row) = (corners(0, 0) + corners(1, 0) + corners(0, 1) + corners(1, 1)) / 4;
  MeasureMisfits(frame, model.moments, row);
  misfit_.col(row) +=
      (frame.level.col(row) - gain_.col(row) * model.moments.level.col(row) - whole_.offset)
          .square() +
      kChromaWeight * chroma_misfit_.col(row);
}

// Robust regression of the tiles' levels on the model's, with an ever narrower tolerance.
void Lighting::FitWholeFrame(const Model& model, const Moments& frame, const TileBits& masked) {
  const Moments& mean = model.moments;
  float gain = 1;
  float offset = 0;
  const auto weigh = [&](int tile, float tolerance) {
    // Light keeps a tile's pattern, whatever it does to its level.
    const float alike = Square(std::max(frame.covariance(tile), 0.0F) + 2) /
                        ((frame.contrast(tile) + 4) * (mean.contrast(tile) + 4));
    const float miss = Square(frame.level(tile) - gain * mean.level(tile) - offset);
    return (Square(alike) + 0.01F) * Square(tolerance / (tolerance + miss));
  };
  LineFit luma;
  LineFit u;
  LineFit v;
  for (const float tolerance : {1e4F, 100.0F, 16.0F}) {
    luma = u = v = {};
    SurveyTiles(grid_, [&](int column, int row) {
      const int tile = grid_.Index(column, row);
      const float weight = Clearness(masked(column, row)) * weigh(tile, tolerance);
      luma.Add(mean.level(tile), frame.level(tile), weight);
      u.Add(mean.u(tile), frame.u(tile), weight);
      v.Add(mean.v(tile), frame.v(tile), weight);
    });
    gain = std::clamp(luma.Slope(luma.Ratio(4), 30), kLeastGain, kMostGain);
    offset = luma.Offset(gain);
  }
  // Light that differs from place to place can pass for an offset. Texture tells them apart.
  if (TextureMisfit(model, frame, 0) <= TextureMisfit(model, frame, offset)) {
    gain = std::clamp(luma.Ratio(4), kLeastGain, kMostGain);
    offset = 0;
  }
  const float chroma_gain =
      std::clamp((u.Slope(gain, 10) + v.Slope(gain, 10)) / 2, kLeastGain, kMostGain);
  const auto bounded = [](float level) { return std::clamp(level, -255.0F, 255.0F); };
  whole_ = {{gain, gain, gain, gain},
            bounded(offset),
            chroma_gain,
            bounded(u.Offset(chroma_gain)),
            bounded(v.Offset(chroma_gain))};
  colour_per_gain_ = chroma_gain / gain;
}

void Lighting::MeasureMisfits(const Moments& frame, const Moments& mean, int row) {
  const float u = whole_.u_offset;
  const float v = whole_.v_offset;
  // Local light may or may not take colour with it, so between those two the best fit counts.
  const auto tied = (gain_.col(row) * colour_per_gain_).min(kMostGain);
  chroma_gain_.col(row) =
      ((frame.colour_cross.col(row) - (u * mean.u.col(row) + v * mean.v.col(row)) / 2) /
       (mean.colour.col(row) + 0.01F))
          .max(tied.min(whole_.chroma_gain))
          .min(tied.max(whole_.chroma_gain));
  misfit_.col(row) =
      (frame.contrast.col(row) -
       gain_.col(row) * (2 * frame.covariance.col(row) - gain_.col(row) * mean.contrast.col(row)))
          .max(0.0F);
  chroma_misfit_.col(row) =
      (frame.colour.col(row) - u * frame.u.col(row) - v * frame.v.col(row) + (u * u + v * v) / 2 +
       chroma_gain_.col(row) *
           (chroma_gain_.col(row) * mean.colour.col(row) - 2 * frame.colour_cross.col(row) +
            u * mean.u.col(row) + v * mean.v.col(row)))
          .max(0.0F);
}

// Each tile offers the gain that fits its level. It is trusted if that gain also explains its
// texture and colour, and the more so the more texture it has to show for it.
void Lighting::VoteRow(const Model& model, const Moments& frame, const TileBits& masked, int row) {
  for (int column = 0; column < grid_.columns; ++column)
    clear_(column, row) = Clearness(masked(column, row));
  const Moments& mean = model.moments;
  const float usual = whole_.gain[0];
  gain_.col(row) = (usual + (frame.level.col(row) - whole_.offset - usual * mean.level.col(row)) /
                                (mean.level.col(row).max(0.0F) + kDarkLevel))
                       .max(kLeastGain)
                       .min(kMostGain);
  MeasureMisfits(frame, mean, row);
  const auto surprise =
      misfit_.col(row) / (model.luma_energy.col(row) + 6 +
                          0.05F * mean.contrast.col(row) * gain_.col(row).square()) +
      chroma_misfit_.col(row) / (model.chroma_energy.col(row) + 3);
  auto trust = trust_.col(row + 1).segment(1, grid_.columns);
  // The fourth power falls like exp(-surprise).
  // Under the last mask, a tile is believed only for what no object would match by chance: rich
  // texture, or a level that has not changed.
  const auto believed = clear_.col(row)
                            .max(mean.contrast.col(row) / (mean.contrast.col(row) + 1000))
                            .max(1 - 20 * (gain_.col(row) - 1).abs());
  trust = believed * (mean.contrast.col(row) + 10) /
          ((mean.contrast.col(row) + 60) * (1 + surprise / 4).square().square());
  // A tile that is black, or burnt out, no longer follows the light.
  trust *= (frame.level.col(row).min(kWhiteLevel - frame.level.col(row)) / 16).max(0.01F).min(1.0F);
  trusted_gain_.col(row + 1).segment(1, grid_.columns) = trust * gain_.col(row);
}

// Normalised convolution: a corner takes the trusted gains of its four tiles, those further off
// where these are silent, and at last that of the whole frame.
void Lighting::Spread(WorkerPool* pool) {
  const auto scale = static_cast<float>(grid_.scale);
  ParallelFor(pool, 2, [&](int part) {
    const TileArray& votes = part == 0 ? trust_ : trusted_gain_;
    TileArray& wide = wide_[part];
    wide = votes;
    SmoothWidely(wide, kReachTiles * scale);
    wide = votes + kFarShare * scale * scale * wide;
  });
  corners_ = (AroundCorners(wide_[1]) + kWholeFrameTrust * whole_.gain[0]) /
             (AroundCorners(wide_[0]) + kWholeFrameTrust);
}

}  // namespace rankmask
