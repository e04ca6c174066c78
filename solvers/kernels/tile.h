#pragma once

#include <array>
#include <cstdint>

// The data of one tile, as the kernels lay it out.
//
// A tile is 16x16 luma pixels with their two 8x8 chroma blocks. It is stored as six planes of 8x8
// cells: the four luma pixels of each 2x2 cell, then U, then V. So lane i of every plane belongs
// to cell i, and no kernel shuffles lanes.
namespace rankmask {

inline constexpr int kTileSide = 16;
inline constexpr int kCellsPerSide = 8;
inline constexpr int kCells = kCellsPerSide * kCellsPerSide;
inline constexpr int kLumaPlanes = 4;
inline constexpr int kPlanes = 6;
inline constexpr int kLumaValues = kLumaPlanes * kCells;
inline constexpr int kTileValues = kPlanes * kCells;
inline constexpr int kPlaneU = 4;
inline constexpr int kPlaneV = 5;
inline constexpr int kMaxRank = 8;
inline constexpr int kMaxWindow = 32;

// Fixed point: residuals count eighths of a grey level, noise 128ths, and 1 is 32768 in a basis.
inline constexpr int kLevelBits = 3;
inline constexpr float kLevel = 1 << kLevelBits;
inline constexpr float kNoiseLevel = 128;
inline constexpr float kBasisOne = 32768;
inline constexpr float kBlinkOne = 32767;
// Light scales luma above this level.
inline constexpr float kBlackLevel = 16;

template <typename T, int kCount>
struct alignas(32) Aligned : std::array<T, kCount> {};

using TileBytes = Aligned<uint8_t, kTileValues>;
using TileSample = Aligned<int8_t, kTileValues>;
using TileVector = Aligned<int16_t, kTileValues>;
template <typename T>
using Cells = Aligned<T, kCells>;
// Bit i is cell i, which is in row i / 8 and column i % 8.
using CellBits = uint64_t;
inline constexpr CellBits kAllCells = ~CellBits{0};

// A tile's place in a frame.
struct TilePixels {
  const uint8_t* y;
  const uint8_t* u;
  const uint8_t* v;
  int y_stride;
  int u_stride;
  int v_stride;
};

// Sums over a tile x and its mean m, with chroma centred on 0.
struct TileSums {
  float luma;         // x
  float luma_square;  // x x
  float luma_cross;   // x m
  float u;
  float v;
  float chroma_square;
  float chroma_cross;
};

// The mean under this frame's light: luma is gain * (m - black) + black + offset, and chroma is
// chroma_gain * m + its offset. Gains are given at the corners, in reading order.
struct TileLight {
  std::array<float, 4> gain = {1, 1, 1, 1};
  float offset = 0;
  float chroma_gain = 1;
  float u_offset = 0;
  float v_offset = 0;
};

// The standard deviation of each part of a cell's residual, and how often its score blinks.
struct TileNoise {
  Cells<int16_t> luma;
  Cells<int16_t> chroma;
  Cells<int16_t> texture;
  Cells<int16_t> blink;
};

// The slowly changing half of a tile's model.
struct TileMemory {
  TileSample mean_fraction;  // What rounding took from the mean, in 128ths of a level.
  TileNoise noise;
  Cells<int16_t> samples;  // How many each cell has learned from.
};

// What scoring multiplies each part of a cell's residual by: about 1 / noise, in 512ths.
struct TileWeights {
  Cells<uint8_t> luma;
  Cells<uint8_t> chroma;
  Cells<uint8_t> texture;
  Cells<uint8_t> darkness;  // 724 / the root of the level above black, to divide by that level.
};

// What is known of the cells that are in the mask.
struct TileWatch {
  std::array<Cells<uint8_t>, 3> resting;  // Y, U and V when the cell last changed.
  Cells<int16_t> still_ms;                // Since then.
  Cells<float> held_seconds;              // In the mask.
};

// A frame's tile, split into what the model predicts and what is left.
struct TileFit {
  TileVector pixels;
  TileVector lit_mean;
  TileVector residual;
  float gain;  // The mean of the light's.
};

}  // namespace rankmask
