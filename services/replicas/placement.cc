#include "services/replicas/placement.h"

#include <fmt/format.h>

#include <cstdint>

namespace rankmask {
namespace {

// 64-bit FNV-1a. std::hash and absl::Hash may differ between builds.
uint64_t HashOf(std::string_view name) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : name) hash = (hash ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
  return hash;
}

// Output number `ordinal` of SplitMix64, seeded with the hash.
uint64_t Score(uint64_t hash, int ordinal) {
  uint64_t bits = hash + 0x9e3779b97f4a7c15 * static_cast<uint64_t>(ordinal + 1);
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace

int OwnerOf(std::string_view camera, int replicas) {
  const uint64_t hash = HashOf(camera);
  int owner = 0;
  for (int ordinal = 1; ordinal < replicas; ++ordinal) {
    if (Score(hash, ordinal) > Score(hash, owner)) owner = ordinal;
  }
  return owner;
}

Placement::Placement(const Config& config)
    : addresses_(config.server.replicas),
      ordinal_(config.server.start.replica),
      config_map_(config.server.config_map) {
  if (!shared()) return;
  for (const auto& entry : config.cameras) {
    owners_[entry.first] = OwnerOf(entry.first, static_cast<int>(addresses_.size()));
  }
}

absl::Status Placement::CheckHere(const std::string& camera) const {
  const auto owner = owners_.find(camera);
  if (owner == owners_.end() || owner->second == ordinal_) return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format("camera {} runs on replica {}, at {}", camera,
                                                   owner->second, addresses_[owner->second]));
}

absl::Status Placement::CheckAllHere() const {
  if (!shared() || (addresses_.size() == 1 && ordinal_ == 0)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "replicas share the cameras; call ListReplicas, then ask each with this_replica set");
}

absl::Status Placement::CheckEditable() const {
  if (!shared()) return absl::OkStatus();
  return absl::PermissionDeniedError(
      "replicas share the cameras, so the API cannot add, change or remove one; edit " +
      (config_map_.empty() ? "the config file" : "the ConfigMap " + config_map_));
}

}  // namespace rankmask
