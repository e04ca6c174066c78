#include "services/state/state_file.h"

#include <fmt/format.h>
#include <zlib.h>

#include <bit>
#include <cstddef>
#include <cstring>

#include "services/state/files.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

constexpr std::string_view kMagic = "RANKMASK";

struct Header {
  char magic[8];
  char tag[4];
  uint32_t version;
  uint32_t payload_bytes;
  uint32_t checksum;
};
static_assert(sizeof(Header) == 24 && std::endian::native == std::endian::little);

// Covers the header too, so that a damaged version does not pass for a newer one.
uint32_t Checksum(const Header& header, std::string_view payload) {
  const uLong start =
      crc32_z(0, reinterpret_cast<const Bytef*>(&header), offsetof(Header, checksum));
  if (payload.empty()) return start;  // Given a null pointer, zlib would start over.
  return crc32_z(start, reinterpret_cast<const Bytef*>(payload.data()), payload.size());
}

}  // namespace

std::string StateFileHeader(const StateFileKind& kind, std::string_view payload) {
  Header header = {{}, {}, kind.version, static_cast<uint32_t>(payload.size()), 0};
  kMagic.copy(header.magic, sizeof header.magic);
  kind.tag.copy(header.tag, sizeof header.tag);
  header.checksum = Checksum(header, payload);
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

absl::StatusOr<std::string_view> ParseStateFile(const StateFileKind& kind, std::string_view bytes) {
  if (bytes.size() < sizeof(Header) || !bytes.starts_with(kMagic) ||
      !bytes.substr(offsetof(Header, tag)).starts_with(kind.tag)) {
    return absl::DataLossError(fmt::format("is not a rankmask {} file", kind.noun));
  }
  Header header;
  std::memcpy(&header, bytes.data(), sizeof header);
  const std::string_view payload = bytes.substr(sizeof header);
  if (header.payload_bytes != payload.size()) {
    return absl::DataLossError(fmt::format("is damaged: it holds {} bytes and should hold {}",
                                           payload.size(), header.payload_bytes));
  }
  if (header.checksum != Checksum(header, payload)) {
    return absl::DataLossError("is damaged: its checksum is wrong");
  }
  if (header.version > kind.version) {
    return absl::UnimplementedError(
        fmt::format("is from a newer rankmask: its format is {} and this release reads up to {}",
                    header.version, kind.version));
  }
  return payload;
}

absl::StatusOr<std::string> LoadStateFile(const StateFileKind& kind,
                                          const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(std::string bytes, ReadFile(path, sizeof(Header) + kind.max_bytes));
  if (const absl::Status status = ParseStateFile(kind, bytes).status(); !status.ok()) {
    return absl::Status(status.code(), path.string() + " " + std::string(status.message()));
  }
  bytes.erase(0, sizeof(Header));
  return bytes;
}

absl::Status SaveStateFile(const StateFileKind& kind, const std::filesystem::path& path,
                           std::string_view payload) {
  if (payload.size() > kind.max_bytes) {
    return absl::ResourceExhaustedError(fmt::format("cannot write {}: a {} is limited to {} bytes",
                                                    path.string(), kind.noun, kind.max_bytes));
  }
  return WriteFileAtomically(path, {StateFileHeader(kind, payload), payload});
}

}  // namespace rankmask
