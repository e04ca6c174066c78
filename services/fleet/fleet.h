#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "pipeline/workers.h"
#include "services/config/config.h"
#include "services/fleet/changes.h"
#include "services/fleet/hub.h"
#include "services/fleet/model_keeper.h"

namespace rankmask {

// Where a camera's settings come from.
struct CameraOrigin {
  std::vector<std::string> overridden;
  bool added_by_api = false;
};

// Keeps the running cameras equal to the config with the API's changes laid over it. Thread-safe.
// Changes take turns and wait for the disk: one that cannot be saved is not made.
class Fleet {
 public:
  // Makes the cameras and loads their models. The folder outlives the fleet.
  Fleet(Config config, StateFolder& folder);
  // Stops the cameras and saves their models.
  ~Fleet();

  Hub& hub() { return hub_; }
  CameraOrigin Origin(const std::string& name) const;

  // Connects those that are not yet. It comes last, as their decoders then compete for the CPU.
  void StartCameras();
  // Cameras whose options stay the same are not touched.
  void Reconfigure(Config config);
  // Call this every second or so.
  void SaveDueModels();

  // With no values, brings back a camera of the config that was removed.
  absl::Status Add(const std::string& name, const SettingValues& values);
  absl::Status Update(const std::string& name, const SettingValues& values,
                      const std::vector<std::string>& clear);
  absl::Status Remove(const std::string& name);
  absl::Status Reset(const std::string& name);
  absl::Status Freeze(const std::string& name, bool frozen);

 private:
  void Arrange(Config config);
  // These need `turn_`.
  CameraChange ChangeOf(const std::string& name) const;
  absl::Status Record(const std::string& name, const CameraChange& change);
  absl::Status Commit(const std::string& name, const CameraChange& change);
  absl::Status Run(const std::string& name, const CameraOptions& options, bool frozen);
  absl::Status RunAsRecorded(const std::string& name);
  absl::Status CheckRoom() const;
  void Stop(const std::vector<FeedPtr>& feeds);

  StateFolder& folder_;
  Workers workers_;
  ModelKeeper models_;
  Hub hub_;
  std::mutex turn_;
  // Writers of the two below hold both locks, so readers need either.
  mutable std::mutex mutex_;
  Config config_;
  Changes changes_;
};

}  // namespace rankmask
