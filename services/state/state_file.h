#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace rankmask {

// Every stored file is a header with a format version and a checksum, then a payload.
// docs/operations.md gives the layout, which no release may change.
struct StateFileKind {
  std::string_view tag;  // Four letters.
  std::string_view noun;
  uint32_t version;
  size_t max_bytes;
};

// The payload is what Solver::SaveModel gives.
inline constexpr StateFileKind kModelFile = {"MODL", "model", 1, size_t{2} << 30};
// The payload is what FormatChanges gives.
inline constexpr StateFileKind kChangesFile = {"CAMS", "camera list", 1, size_t{64} << 20};

std::string StateFileHeader(const StateFileKind& kind, std::string_view payload);

// Gives the payload, inside `bytes`. DataLoss: damaged, or another kind of file. Unimplemented:
// from a newer release.
absl::StatusOr<std::string_view> ParseStateFile(const StateFileKind& kind, std::string_view bytes);

// Errors name the path. A missing file is NotFound.
absl::StatusOr<std::string> LoadStateFile(const StateFileKind& kind,
                                          const std::filesystem::path& path);
// Atomic.
absl::Status SaveStateFile(const StateFileKind& kind, const std::filesystem::path& path,
                           std::string_view payload);

}  // namespace rankmask
