#pragma once

#include <absl/status/status.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "services/config/config.h"

namespace rankmask {

// Rendezvous hashing: the replica with the highest score for the name. A new last replica takes
// its share from all the others, and no other camera moves. Replicas of different releases run side
// by side during an upgrade, so the result must never change.
int OwnerOf(std::string_view camera, int replicas);

// Which replica runs which camera of a config. By default there is one server, which runs them all.
class Placement {
 public:
  Placement() = default;
  explicit Placement(const Config& config);

  bool shared() const { return !addresses_.empty(); }
  // By ordinal.
  const std::vector<std::string>& addresses() const { return addresses_; }
  // Past the last address while this replica waits to be stopped.
  int ordinal() const { return ordinal_; }
  // Empty unless shared.
  const std::map<std::string, int>& owners() const { return owners_; }

  // FailedPrecondition, naming the owner, for a camera that another replica runs.
  absl::Status CheckHere(const std::string& camera) const;
  // FailedPrecondition if "every camera" here would leave out those of other replicas.
  absl::Status CheckAllHere() const;
  // PermissionDenied if shared: the other replicas would not learn of a change made through the
  // API.
  absl::Status CheckEditable() const;

 private:
  std::vector<std::string> addresses_;
  int ordinal_ = 0;
  std::string config_map_;
  std::map<std::string, int> owners_;
};

}  // namespace rankmask
