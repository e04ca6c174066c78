#include "services/fleet/fleet.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <cmath>
#include <set>

#include "services/config/config_file.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

constexpr const char* kChangesName = "cameras.state";

Changes LoadChanges(StateFolder& folder) {
  const std::optional<std::string> text = folder.Load(kChangesFile, kChangesName);
  if (!text) return {};
  absl::StatusOr<Changes> changes = ParseChanges(*text);
  if (changes.ok()) return *std::move(changes);
  folder.SetAside(kChangesName, changes.status());
  return {};
}

// A client that sends back what it was shown must not turn a password into asterisks.
SettingValues WithoutEchoes(SettingValues values, const CameraOptions& current) {
  for (const Setting<CameraOptions>& setting : CameraSettings()) {
    const auto given = values.find(setting.key);
    if (given == values.end()) continue;
    const std::string value = setting.get(current);
    if (given->second != value && given->second == ShownValue(setting.key, value)) {
      values.erase(given);
    }
  }
  return values;
}

absl::Status CheckKey(const std::string& key) {
  std::vector<std::string> known;
  for (const Setting<CameraOptions>& setting : CameraSettings()) {
    if (setting.key == key) return absl::OkStatus();
    known.push_back(setting.key);
  }
  return UnknownKeyError(ShownName(key), known);
}

}  // namespace

Fleet::Fleet(Config config, StateFolder& folder)
    : folder_(folder),
      workers_(config.server.start.threads > 0 ? config.server.start.threads : AvailableCores()),
      models_(folder),
      changes_(LoadChanges(folder)) {
  Arrange(std::move(config));
}

Fleet::~Fleet() {
  const std::vector<FeedPtr> feeds = hub_.All();
  for (const FeedPtr& feed : feeds) feed->camera().RequestStop();
  for (const FeedPtr& feed : feeds) models_.SaveIfDue(feed->camera(), 0);
}

CameraOrigin Fleet::Origin(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  CameraOrigin origin = {{}, !config_.cameras.contains(name)};
  for (const auto& entry : ChangeOf(name).values) origin.overridden.push_back(entry.first);
  return origin;
}

void Fleet::StartCameras() {
  for (const FeedPtr& feed : hub_.All()) feed->camera().Start();
}

void Fleet::Reconfigure(Config config) {
  Arrange(std::move(config));
  StartCameras();
}

void Fleet::Arrange(Config config) {
  const std::lock_guard turn(turn_);
  {
    const std::lock_guard lock(mutex_);
    std::swap(config_, config);
  }
  hub_.set_max_watchers(config_.server.max_subscribers);

  std::set<std::string> wanted;
  const Placement placement(config_);
  hub_.SetPlacement(placement);
  for (const auto& entry : config_.cameras) {
    if (placement.CheckHere(entry.first).ok()) wanted.insert(entry.first);
  }
  for (const auto& [name, change] : placement.shared() ? Changes() : Changes(changes_)) {
    if (change.added) wanted.insert(name);
    if (!change.removed) continue;
    if (wanted.erase(name) == 0) {
      Record(name, {}).IgnoreError();  // Nothing is left to hide. The next reload tries again.
    } else {
      spdlog::warn("camera {} was removed through the API; AddCamera brings it back", name);
    }
  }

  std::vector<FeedPtr> unwanted = hub_.All();
  std::erase_if(unwanted, [&](const FeedPtr& feed) { return wanted.contains(feed->name()); });
  Stop(unwanted);
  for (const std::string& name : wanted) {
    const absl::Status status = RunAsRecorded(name);
    if (status.ok()) continue;
    spdlog::error("camera {} cannot run: {}", name, std::string(status.message()));
    if (const absl::StatusOr<FeedPtr> feed = hub_.Find(name); feed.ok()) Stop({*feed});
  }
}

void Fleet::SaveDueModels() {
  std::unique_lock lock(mutex_);
  const double seconds = config_.server.save_seconds;
  lock.unlock();
  if (std::isinf(seconds)) return;
  for (const FeedPtr& feed : hub_.All()) models_.SaveIfDue(feed->camera(), seconds);
}

absl::Status Fleet::Add(const std::string& name, const SettingValues& values) {
  RETURN_IF_ERROR(CheckCameraName(name));
  const std::lock_guard turn(turn_);
  RETURN_IF_ERROR(hub_.placement()->CheckEditable());
  if (hub_.Find(name).ok()) return absl::AlreadyExistsError("there is a camera named " + name);
  RETURN_IF_ERROR(CheckRoom());
  return Commit(name, {.values = values, .added = values.contains("source")});
}

absl::Status Fleet::Update(const std::string& name, const SettingValues& values,
                           const std::vector<std::string>& clear) {
  const std::lock_guard turn(turn_);
  RETURN_IF_ERROR(hub_.placement()->CheckEditable());
  ASSIGN_OR_RETURN(const FeedPtr feed, hub_.Find(name));
  CameraChange change = ChangeOf(name);
  for (const std::string& key : clear) {
    RETURN_IF_ERROR(CheckKey(key));
    change.values.erase(key);
  }
  for (const auto& [key, text] : WithoutEchoes(values, feed->camera().options())) {
    change.values[key] = text;
  }
  change.added = change.added && change.values.contains("source");
  return Commit(name, change);
}

absl::Status Fleet::Remove(const std::string& name) {
  const std::lock_guard turn(turn_);
  RETURN_IF_ERROR(hub_.placement()->CheckEditable());
  const absl::StatusOr<FeedPtr> feed = hub_.Find(name);
  if (!feed.ok() && !ChangeOf(name).added) return feed.status();
  RETURN_IF_ERROR(Record(name, {.values = {}, .removed = config_.cameras.contains(name)}));
  if (feed.ok()) Stop({*feed});
  models_.Delete(name);
  return absl::OkStatus();
}

absl::Status Fleet::Reset(const std::string& name) {
  const std::lock_guard turn(turn_);
  ASSIGN_OR_RETURN(const FeedPtr feed, hub_.Find(name));
  feed->camera().Reset();
  models_.Discard(feed->camera());
  return absl::OkStatus();
}

absl::Status Fleet::Freeze(const std::string& name, bool frozen) {
  const std::lock_guard turn(turn_);
  ASSIGN_OR_RETURN(const FeedPtr feed, hub_.Find(name));
  CameraChange change = ChangeOf(name);
  change.frozen = frozen;
  RETURN_IF_ERROR(Record(name, change));
  feed->camera().Freeze(frozen);
  // This is the model that a restart must bring back.
  if (frozen) models_.SaveIfDue(feed->camera(), 0);
  return absl::OkStatus();
}

CameraChange Fleet::ChangeOf(const std::string& name) const {
  const auto found = changes_.find(name);
  if (found == changes_.end()) return {};
  // Replicas run the config as it is, whatever the API did while this server ran alone.
  if (!config_.server.replicas.empty()) return {.values = {}, .frozen = found->second.frozen};
  return found->second;
}

absl::Status Fleet::Record(const std::string& name, const CameraChange& change) {
  Changes changes = changes_;
  changes[name] = change;
  if (change == CameraChange{}) changes.erase(name);
  if (changes == changes_) return absl::OkStatus();
  if (const absl::Status status = folder_.Save(kChangesFile, kChangesName, FormatChanges(changes));
      !status.ok()) {
    const std::string message = "the change was not made: " + std::string(status.message());
    spdlog::error("camera {}: {}", name, message);
    return absl::ResourceExhaustedError(message);
  }
  const std::lock_guard lock(mutex_);
  changes_ = std::move(changes);
  return absl::OkStatus();
}

absl::Status Fleet::Commit(const std::string& name, const CameraChange& change) {
  ASSIGN_OR_RETURN(const CameraOptions options, ApplyChange(config_, name, change));
  if (const absl::Status status = CheckCamera(options); !status.ok()) {
    return absl::InvalidArgumentError(status.message());
  }
  RETURN_IF_ERROR(Record(name, change));
  if (!hub_.Find(name).ok()) models_.Delete(name);  // It would be an earlier camera's.
  RETURN_IF_ERROR(Run(name, options, change.frozen));
  StartCameras();
  return absl::OkStatus();
}

absl::Status Fleet::Run(const std::string& name, const CameraOptions& options, bool frozen) {
  if (const absl::StatusOr<FeedPtr> feed = hub_.Find(name); feed.ok()) {
    Camera& camera = (*feed)->camera();
    const CameraOptions before = camera.options();
    if (before == options) return absl::OkStatus();
    RETURN_IF_ERROR(camera.Update(options));
    if (before.source != options.source) models_.Discard(camera);
    spdlog::info("camera {}: settings changed", name);
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(CheckRoom());
  ASSIGN_OR_RETURN(std::unique_ptr<Camera> camera, Camera::Create(name, options, workers_));
  models_.Restore(*camera);
  camera->Freeze(frozen);
  hub_.Add(std::make_shared<Feed>(std::move(camera)));
  spdlog::info("camera {}: starting on {}", name, ShownValue("source", options.source));
  return absl::OkStatus();
}

// A new config can clash with an old change. That must not keep the server from starting, as only
// a running server can clear the change.
absl::Status Fleet::RunAsRecorded(const std::string& name) {
  const CameraChange change = ChangeOf(name);
  const absl::StatusOr<CameraOptions> options = ApplyChange(config_, name, change);
  absl::Status status = options.ok() ? Run(name, *options, change.frozen) : options.status();
  const auto listed = config_.cameras.find(name);
  if (listed == config_.cameras.end() || change.values.empty()) return status;
  if (status.ok()) {
    spdlog::info("camera {}: the API's values lie over the config's for {}", name,
                 fmt::join(Origin(name).overridden, ", "));
    return status;
  }
  spdlog::error("camera {} runs without the API's changes: {}", name,
                std::string(status.message()));
  return Run(name, listed->second, change.frozen);
}

absl::Status Fleet::CheckRoom() const {
  if (std::ssize(hub_.All()) < config_.server.max_cameras) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      fmt::format("too many cameras; server.max_cameras is {}", config_.server.max_cameras));
}

void Fleet::Stop(const std::vector<FeedPtr>& feeds) {
  for (const FeedPtr& feed : feeds) {
    hub_.Remove(feed);
    feed->camera().RequestStop();
    models_.Release(feed->camera());
    spdlog::info("camera {}: removed", feed->name());
  }
}

}  // namespace rankmask
