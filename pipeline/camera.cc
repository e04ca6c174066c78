#include "pipeline/camera.h"

#include <condition_variable>
#include <limits>
#include <optional>

#include "pipeline/address.h"
#include "pipeline/camera_monitor.h"
#include "pipeline/engine.h"
#include "pipeline/rate_cap.h"
#include "pipeline/supervisor.h"
#include "pipeline/wait_budget.h"
#include "pipeline/workers.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

// Decoders outnumber the workers, and would take nearly all of an overloaded machine to make frames
// that nobody solves. So one whose frames keep replacing each other waits for a worker.
constexpr int kMostReplaced = 2;
constexpr std::chrono::seconds kLongestHoldBack(1);

// Sharing tiles costs CPU, and a live camera has no use for a mask that is a millisecond sooner.
constexpr int kPixelsTooManyForOneCore = 4'000'000;

// A new password is still the same view.
bool SameView(const std::string& a, const std::string& b) {
  return ParseAddress(a).value_or(SourceAddress{}).location ==
         ParseAddress(b).value_or(SourceAddress{}).location;
}

}  // namespace

// The source's thread leaves each frame in a slot. One of the shared workers takes it from there,
// or the same thread if there is time to spare. Locks are taken in the order in which they are
// declared.
class Camera::Impl {
 public:
  Impl(std::string name, CameraOptions options, std::unique_ptr<Engine> engine, Workers& workers)
      : name(std::move(name)),
        monitor(this->name),
        workers_(workers),
        engine_(std::move(engine)),
        options_(std::move(options)) {}

  void Start() {
    const std::lock_guard control(control_mutex_);
    if (!supervisor_) Connect();
  }

  void RequestStop() {
    const std::lock_guard control(control_mutex_);
    if (supervisor_) supervisor_->RequestStop();
  }

  void Disconnect() {
    supervisor_.reset();
    AwaitIdle();
  }

  CameraOptions options() const {
    const std::lock_guard lock(slot_mutex_);
    return options_;
  }

  absl::Status Update(const CameraOptions& next) {
    const std::lock_guard control(control_mutex_);
    const CameraOptions previous = options();
    RETURN_IF_ERROR(WithEngine([&](Engine& engine) { return engine.Update(next); }));
    {
      const std::lock_guard lock(slot_mutex_);
      options_ = next;
    }
    const bool reconnects =
        supervisor_ && (next.source != previous.source || next.input != previous.input);
    if (reconnects) Disconnect();
    if (!SameView(next.source, previous.source)) WithEngine([](Engine& engine) { engine.Reset(); });
    if (reconnects) {
      ReportOutage(CameraState::kConnecting, "the source's settings changed");
      Connect();
    }
    return absl::OkStatus();
  }

  template <typename Use>
  std::invoke_result_t<Use, Engine&> WithEngine(Use use) {
    const std::lock_guard lock(engine_mutex_);
    return use(*engine_);
  }

  const std::string name;
  CameraMonitor monitor;

 private:
  void Connect() {
    const CameraOptions now = options();
    SourceSink sink;
    sink.on_frame = [this](Frame frame) { Offer(std::move(frame)); };
    sink.on_warning = [this](const std::string& warning) { monitor.CountWarning(warning); };
    sink.on_skipped = [this](int64_t frames) {
      monitor.CountReceived(frames);
      monitor.CountDropped(kDropBacklog, frames);
    };
    // The address passed this same check when the options were validated.
    supervisor_.emplace(MakeSource(now.source, now.input, Playback::kLive).value(), std::move(sink),
                        [this](ReconnectReason reason, const std::string& cause) {
                          // A frame still on its way would bring the camera back up.
                          AwaitIdle();
                          monitor.CountReconnect(reason);
                          ReportOutage(CameraState::kDown, cause);
                        });
  }

  void AwaitIdle() {
    std::unique_lock lock(slot_mutex_);
    slot_changed_.wait(lock, [this] { return !busy_; });
  }

  void ReportOutage(CameraState state, const std::string& reason) {
    monitor.PublishOutage(state, reason,
                          WithEngine([](Engine& engine) { return engine.EndMotion(); }));
  }

  void Offer(Frame frame) {
    frame.sequence = monitor.CountReceived(1);
    std::unique_lock lock(slot_mutex_);
    if (!rate_cap_.Admit(frame.seconds, options_.max_fps)) {
      return monitor.CountDropped(kDropRateLimit, 1);
    }
    if (slot_) {
      slot_changed_.wait_for(lock, budget_.Left(SteadyClock::now()), [this] { return !slot_; });
      budget_.SpendUntil(SteadyClock::now());
    }
    if (slot_) {
      monitor.CountDropped(kDropOverload, 1);
      ++replaced_;
    }
    const double interval = frame.seconds - std::exchange(last_seconds_, frame.seconds);
    // A hand-over costs a wake-up and a cold cache. It pays only if the decoder is in a hurry.
    const bool unhurried = frame.decode_seconds + work_seconds_ < interval / 2;
    slot_ = std::move(frame);
    if (replaced_ >= kMostReplaced) {
      slot_changed_.wait_for(lock, kLongestHoldBack, [this] { return !slot_; });
      return;
    }
    if (std::exchange(busy_, true)) return;
    lock.unlock();
    if (!unhurried || !workers_.RunHereIfIdle([this] { Work(); }))
      workers_.Post([this] { Work(); });
  }

  void Work() {
    const SteadyClock::time_point taken = SteadyClock::now();
    std::unique_lock lock(slot_mutex_);
    std::optional<Frame> frame = std::exchange(slot_, std::nullopt);
    replaced_ = 0;
    slot_changed_.notify_all();
    lock.unlock();
    if (frame) Process(*std::move(frame), taken);
    lock.lock();
    work_seconds_ = ToSeconds(SteadyClock::now() - taken);
    busy_ = slot_.has_value();
    if (busy_) {
      // To the back of the line, so that the other cameras get their turn.
      workers_.Post([this] { Work(); });
    } else {
      slot_changed_.notify_all();
    }
  }

  void Process(Frame frame, SteadyClock::time_point taken) {
    const absl::StatusOr<ResultPtr> result =
        WithEngine([&](Engine& engine) { return engine.Process(std::move(frame)); });
    if (result.ok()) {
      monitor.Publish(*result, taken);
    } else {
      ReportOutage(CameraState::kDown, std::string(result.status().message()));
    }
  }

  Workers& workers_;

  std::mutex control_mutex_;
  std::optional<Supervisor> supervisor_;

  std::mutex engine_mutex_;
  std::unique_ptr<Engine> engine_;

  mutable std::mutex slot_mutex_;
  CameraOptions options_;
  RateCap rate_cap_;
  WaitBudget budget_;
  double last_seconds_ = 0;
  double work_seconds_ = std::numeric_limits<double>::infinity();  // On the last frame.
  std::optional<Frame> slot_;
  int replaced_ = 0;   // Frames lost since a worker last came.
  bool busy_ = false;  // A job is queued or running.
  std::condition_variable slot_changed_;
};

absl::StatusOr<std::unique_ptr<Camera>> Camera::Create(std::string name,
                                                       const CameraOptions& options,
                                                       Workers& workers) {
  if (!IsValidName(name)) {
    return absl::InvalidArgumentError("a camera's name is 1 to 64 letters, digits, _ and -");
  }
  if (options.source.empty()) return absl::InvalidArgumentError("source is missing");
  ASSIGN_OR_RETURN(std::unique_ptr<Engine> engine,
                   Engine::Create(options, workers.tile_pool(), kPixelsTooManyForOneCore));
  return std::unique_ptr<Camera>(
      new Camera(std::make_unique<Impl>(std::move(name), options, std::move(engine), workers)));
}

Camera::Camera(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
// Listeners may call back until the last frame is through, so that comes before impl_ goes.
Camera::~Camera() { impl_->Disconnect(); }

void Camera::Start() { impl_->Start(); }
void Camera::RequestStop() { impl_->RequestStop(); }

const std::string& Camera::name() const { return impl_->name; }
CameraOptions Camera::options() const { return impl_->options(); }
CameraStatus Camera::status() const { return impl_->monitor.status(); }
CameraStats Camera::stats() const { return impl_->monitor.stats(); }
ResultPtr Camera::Latest() const { return impl_->monitor.Latest(); }

Subscription Camera::Subscribe(CameraListener listener) {
  return impl_->monitor.Subscribe(std::move(listener));
}

absl::Status Camera::Update(const CameraOptions& options) {
  if (options.source.empty()) return absl::InvalidArgumentError("source is missing");
  return impl_->Update(options);
}

void Camera::Reset() {
  impl_->WithEngine([](Engine& engine) { engine.Reset(); });
}

void Camera::Freeze(bool frozen) {
  impl_->WithEngine([&](Engine& engine) {
    engine.Freeze(frozen);
    impl_->monitor.SetFrozen(frozen);
  });
}

Picture Camera::Background() const {
  return impl_->WithEngine([](Engine& engine) { return engine.Background(); });
}

cv::Mat Camera::RankMap() const {
  return impl_->WithEngine([](Engine& engine) { return engine.RankMap(); });
}

std::string Camera::SaveModel() const {
  return impl_->WithEngine([](Engine& engine) { return engine.SaveModel(); });
}

absl::Status Camera::LoadModel(std::string_view bytes) {
  return impl_->WithEngine([&](Engine& engine) { return engine.LoadModel(bytes); });
}

}  // namespace rankmask
