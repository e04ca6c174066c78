#pragma once

#include <map>
#include <mutex>
#include <string>

#include "pipeline/camera.h"
#include "services/state/state_folder.h"

namespace rankmask {

// Saves the cameras' models in the state folder and brings them back. Thread-safe.
class ModelKeeper {
 public:
  explicit ModelKeeper(StateFolder& folder) : folder_(folder) {}

  // Loads the camera's saved model, if there is a good one, and takes the camera on.
  void Restore(Camera& camera);
  // Saves a model that has seen frames since it was last saved, if that is `seconds` ago. A new
  // model is saved as soon as it tracks. With zero seconds, a model that is still learning is too.
  void SaveIfDue(const Camera& camera, double seconds);
  // Deletes the saved model, for one that has restarted.
  void Discard(const Camera& camera);
  // Lets the camera go. Its file stays, in case it left the config by mistake.
  void Release(const Camera& camera);
  // For a camera that is not running.
  void Delete(const std::string& name);

 private:
  struct Saved {
    int64_t frames = 0;
    int64_t epoch = 0;
    SteadyClock::time_point at;
  };

  StateFolder& folder_;
  std::mutex mutex_;
  std::map<const Camera*, Saved> saved_;
  bool failing_ = false;
};

}  // namespace rankmask
