#include "solvers/tiled/model_codec.h"

#include <fmt/format.h>

#include <bit>

namespace rankmask {
namespace {

constexpr std::array<char, 4> kMagic = {'t', 'i', 'l', 'e'};
constexpr uint32_t kLayout = 1;

struct Header {
  std::array<char, 4> magic;
  uint32_t layout;
  uint32_t width;
  uint32_t height;
  float age_seconds;
};

// Saved models must keep opening: a change to these types needs a new layout and a migration.
static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(TileBytes) == 384 && sizeof(TileMemory) == 1024 && sizeof(TileEnergy) == 12 &&
              sizeof(TileVector) == 768);

template <typename... Parts>
void Put(std::string& bytes, const Parts&... parts) {
  (bytes.append(reinterpret_cast<const char*>(&parts), sizeof(parts)), ...);
}

template <typename... Parts>
bool Take(std::string_view& bytes, Parts&... parts) {
  if (bytes.size() < (sizeof(parts) + ...)) return false;
  (bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&parts), sizeof(parts))), ...);
  return true;
}

bool Sane(float value) { return value >= 0 && value < 1e12F; }

// The kernels' sums fit their integers only for vectors of unit length.
bool IsUnit(const TileVector& vector) {
  float square = 0;
  for (const float value : vector) square += value * value;
  return std::abs(square / (kBasisOne * kBasisOne) - 1) < 0.1F;
}

bool TakeTile(std::string_view& bytes, int tile, Model& model) {
  TileEnergy energy{};
  uint32_t rank = 0;
  if (!Take(bytes, model.means[tile], model.memory[tile], energy, rank) || rank > kMaxRank ||
      !Sane(energy.luma) || !Sane(energy.chroma) || !Sane(energy.unexplained)) {
    return false;
  }
  model.luma_energy(tile) = energy.luma;
  model.chroma_energy(tile) = energy.chroma;
  model.unexplained_energy(tile) = energy.unexplained;
  Spectrum& spectrum = model.spectra[tile];
  for (uint32_t k = 0; k < rank; ++k) {
    TileVector vector;
    if (!Take(bytes, spectrum.values[k], spectrum.spreads[k], vector) || !IsUnit(vector) ||
        !Sane(spectrum.values[k]) || !Sane(spectrum.spreads[k])) {
      return false;
    }
    if (spectrum.rank < model.max_rank) model.Basis(tile)[spectrum.rank++] = vector;
  }
  model.Describe(tile);
  return true;
}

}  // namespace

std::string EncodeModel(const Model& model) {
  std::string bytes;
  Put(bytes, Header{kMagic, kLayout, static_cast<uint32_t>(model.grid.pixels.width),
                    static_cast<uint32_t>(model.grid.pixels.height), model.age_seconds});
  for (int tile = 0; tile < model.grid.tiles(); ++tile) {
    const Spectrum& spectrum = model.spectra[tile];
    Put(bytes, model.means[tile], model.memory[tile],
        TileEnergy{model.luma_energy(tile), model.chroma_energy(tile),
                   model.unexplained_energy(tile)},
        static_cast<uint32_t>(spectrum.rank));
    for (int k = 0; k < spectrum.rank; ++k) {
      Put(bytes, spectrum.values[k], spectrum.spreads[k], model.UsedBasis(tile)[k]);
    }
  }
  return bytes;
}

absl::StatusOr<Model> DecodeModel(std::string_view bytes, cv::Size size, int max_rank) {
  Header header{};
  if (!Take(bytes, header)) return absl::DataLossError("the model is cut short");
  if (header.magic != kMagic) {
    return absl::FailedPreconditionError("the model is not one of the tiled method");
  }
  if (header.layout > kLayout) {
    return absl::UnimplementedError(fmt::format(
        "the model has layout {}, and this version reads up to {}", header.layout, kLayout));
  }
  if (header.width != static_cast<uint32_t>(size.width) ||
      header.height != static_cast<uint32_t>(size.height)) {
    return absl::FailedPreconditionError(fmt::format("the model is for frames of {}x{}, not {}x{}",
                                                     header.width, header.height, size.width,
                                                     size.height));
  }
  Model model(size, max_rank);
  model.age_seconds = header.age_seconds;
  bool whole = header.layout == kLayout && Sane(header.age_seconds);
  for (int tile = 0; whole && tile < model.grid.tiles(); ++tile) {
    whole = TakeTile(bytes, tile, model);
  }
  if (!whole || !bytes.empty()) return absl::DataLossError("the model is damaged");
  return model;
}

}  // namespace rankmask
