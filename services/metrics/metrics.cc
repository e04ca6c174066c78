#include "services/metrics/metrics.h"

#include "pipeline/workers.h"
#include "services/metrics/families.h"

namespace rankmask {
namespace {

using Labels = Families::Labels;

Labels With(Labels labels, const char* name, std::string_view value) {
  labels.push_back({name, std::string(value)});
  return labels;
}

// Every series exists from the start, so that a camera that never connects can raise an alert.
void AddStatus(const Feed& feed, const Labels& camera, Families& out) {
  const CameraStatus status = feed.camera().status();
  out.Gauge("rankmask_camera_up", "1 while frames arrive.", status.up() ? 1 : 0, camera);
  for (const CameraState state :
       {CameraState::kConnecting, CameraState::kLearning, CameraState::kTracking,
        CameraState::kDegraded, CameraState::kDown}) {
    out.Gauge("rankmask_camera_state", "1 for the state that the camera is in.",
              status.state == state ? 1 : 0, With(camera, "state", Name(state)));
  }
  out.Gauge("rankmask_motion", "1 while there is motion.", status.motion.empty() ? 0 : 1, camera);
  out.Gauge("rankmask_model_frozen", "1 while the model is frozen.", status.frozen ? 1 : 0, camera);
  out.Gauge("rankmask_subscribers", "Streams of this camera's results.", feed.subscribers(),
            camera);
  out.Counter("rankmask_subscriber_results_dropped_total", "Results that slow subscribers missed.",
              static_cast<double>(feed.results_dropped()), camera);
}

void AddStats(const CameraStats& stats, const Labels& camera, Families& out) {
  const auto count = [&](const char* name, const char* help, int64_t value, const Labels& labels) {
    out.Counter(name, help, static_cast<double>(value), labels);
  };
  count("rankmask_frames_received_total", "Frames from the source.", stats.frames_received, camera);
  count("rankmask_frames_processed_total", "Frames that gave a mask.", stats.frames_processed,
        camera);
  for (size_t i = 0; i < kDropReasonNames.size(); ++i) {
    count("rankmask_frames_dropped_total", "Frames that gave no mask.", stats.frames_dropped[i],
          With(camera, "reason", kDropReasonNames[i]));
  }
  for (size_t i = 0; i < kReconnectReasonNames.size(); ++i) {
    count("rankmask_reconnects_total", "Connections that failed or ended.", stats.reconnects[i],
          With(camera, "reason", kReconnectReasonNames[i]));
  }
  count("rankmask_source_warnings_total",
        "Damaged frames and other trouble that did not stop the source.", stats.source_warnings,
        camera);
  count("rankmask_scene_changes_total", "Changes of scene.", stats.scene_changes, camera);
  count("rankmask_motion_events_total", "Starts of motion.", stats.motion_events, camera);
  count("rankmask_windows_total", "Tile windows solved.", stats.windows, camera);
  count("rankmask_window_iterations_total", "Low-rank and sparse alternations in those windows.",
        stats.window_iterations, camera);

  out.Gauge("rankmask_last_frame_timestamp_seconds",
            "When the last frame came; 0 before the first.", UnixSeconds(stats.last_frame_time),
            camera);
  out.Gauge("rankmask_foreground_ratio", "The share of the newest mask that is foreground.",
            stats.foreground_ratio, camera);
  out.Gauge("rankmask_mean_rank", "The mean rank of the tiles.", stats.mean_rank, camera);
  for (size_t i = 0; i < kStageNames.size(); ++i) {
    out.Histogram("rankmask_stage_duration_seconds", "A frame's time in each stage.",
                  stats.stages[i], With(camera, "stage", kStageNames[i]));
  }
  out.Histogram("rankmask_frame_latency_seconds",
                "From a decoded frame until its result is queued for every subscriber.",
                stats.latency, camera);
}

void AddServer(const Hub& hub, const ServerReadings& readings, Families& out) {
  const auto count = [&](const char* name, const char* help, uint64_t value) {
    out.Counter(name, help, static_cast<double>(value));
  };
  out.Gauge("rankmask_build_info", "The release, as a label.", 1, {{"version", RANKMASK_VERSION}});
  out.Gauge("rankmask_available_cores", "The CPUs that the process may use.", AvailableCores());
  out.Gauge("rankmask_streams", "Open result and event streams.", hub.watchers());
  out.Gauge("rankmask_config_last_reload_successful", "0 if the last reload was refused.",
            readings.config_ok ? 1 : 0);
  out.Gauge("rankmask_config_last_reload_success_timestamp_seconds",
            "When the config in force was loaded.", UnixSeconds(readings.config_time));
  count("rankmask_config_reload_failures_total", "Refused reloads.", readings.reload_failures);
  count("rankmask_state_write_failures_total", "Models and API changes that could not be saved.",
        readings.state_write_failures);
  count("rankmask_state_files_set_aside_total", "Damaged or newer files found in the state folder.",
        readings.state_files_set_aside);
  count("rankmask_refused_requests_total", "Requests with a bad token, host or origin.",
        readings.refused_requests);
}

}  // namespace

std::string RenderMetrics(const Hub& hub, const ServerReadings& readings) {
  Families out;
  for (const FeedPtr& feed : hub.All()) {
    const Labels camera = {{"camera", feed->name()}};
    AddStatus(*feed, camera, out);
    AddStats(feed->camera().stats(), camera, out);
  }
  AddServer(hub, readings, out);
  AddProcessMetrics(out);
  return out.Text();
}

}  // namespace rankmask
