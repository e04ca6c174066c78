#include "services/rpc/streams.h"

#include <algorithm>
#include <deque>
#include <limits>

#include "services/fleet/result_queue.h"
#include "services/rpc/messages.h"
#include "services/rpc/stream_writer.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

constexpr int64_t kEndlessCredit = std::numeric_limits<int64_t>::max() / 2;
// Results that may wait for each camera of a reader that has credit, to ride out a hiccup.
constexpr int64_t kQueueDepth = 16;
constexpr size_t kMaxWaitingEvents = 50'000;
constexpr double kLowestFps = 1e-6;

absl::Status CheckSubscription(const v1::SubscribeRequest& request) {
  RETURN_IF_ERROR(CheckResultOptions(request.options()));
  if (request.max_fps() == 0 || request.max_fps() >= kLowestFps) return absl::OkStatus();
  return BadValueError("max_fps", std::to_string(request.max_fps()), "a positive rate, or 0");
}

template <typename Reactor, typename Response>
class ResultStream : public StreamWriter<Reactor, Response> {
 public:
  explicit ResultStream(const StreamContext& context) : StreamWriter<Reactor, Response>(context) {}

  void Subscribe(const v1::SubscribeRequest& request) {
    if (const absl::Status status = CheckSubscription(request); !status.ok()) {
      this->End(status);
      return;
    }
    this->Change([&] {
      options_ = request.options();
      queue_ = ResultQueue({request.max_fps(), request.only_motion()});
    });
    this->Watch(request, NeedsPictures(request.options()));
  }

  void Grant(int64_t credits) {
    this->Change([&] { credits_ = std::min(credits_ + credits, kEndlessCredit); });
  }

  void EndWhenCreditIsSpent() {
    bool spent = false;
    this->Change([&] {
      last_credits_ = true;
      spent = credits_ == 0;
    });
    if (spent) this->End(absl::OkStatus());
  }

  bool wants_results() const override { return true; }

  int OnResult(const std::string& camera, const SharedResultPtr& result, int64_t lost) override {
    int given_up = 0;
    this->Change([&] {
      const size_t depth = std::clamp<int64_t>(credits_, 1, kQueueDepth);
      if (!this->ending()) given_up = queue_.Push(camera, result, lost, depth);
    });
    return given_up;
  }

  void OnEvent(const std::string& camera, const Event& event, bool) override {
    if (event.kind == EventKind::kCameraDown) PushOutage(camera, event.reason, false);
  }

  void OnRemoved(const std::string& camera) override { PushOutage(camera, "removed", true); }

 private:
  void PushOutage(const std::string& camera, const std::string& reason, bool removed) {
    this->Change([&] {
      if (!this->ending()) queue_.PushOutage(camera, reason, removed);
    });
  }

  bool HasNext() const override { return credits_ > 0 && !queue_.empty(); }

  void TakeNext(std::unique_lock<std::mutex>& lock, Response& response) override {
    const Delivery next = queue_.Pop();
    const bool last = --credits_ == 0 && last_credits_;
    lock.unlock();
    if (last) this->End(absl::OkStatus());
    if (next.result == nullptr) {
      v1::Outage& outage = *response.mutable_outage();
      outage.set_camera(next.camera);
      outage.set_reason(ValidUtf8(next.outage_reason));
      return;
    }
    v1::Result& result = *response.mutable_result();
    result.Clear();  // It keeps its boxes for reuse.
    FillResult(next.camera, *next.result, options_, result);
    result.set_dropped(next.dropped);
  }

  v1::ResultOptions options_;
  ResultQueue queue_;
  int64_t credits_ = 0;
  bool last_credits_ = false;
};

using PlainStream =
    ResultStream<grpc::ServerWriteReactor<v1::SubscribeResponse>, v1::SubscribeResponse>;
using FreshReactor = grpc::ServerBidiReactor<v1::SubscribeFreshRequest, v1::SubscribeFreshResponse>;

class FreshStream : public ResultStream<FreshReactor, v1::SubscribeFreshResponse> {
 public:
  using ResultStream::ResultStream;

  void Listen(std::function<absl::Status()> admit) {
    admit_ = std::move(admit);
    StartRead(&request_);
  }

  void OnReadDone(bool ok) override {
    if (!ok) {
      EndWhenCreditIsSpent();
      return;
    }
    const bool first = !std::exchange(subscribed_, true);
    absl::Status status = first ? admit_() : absl::OkStatus();
    if (!first && request_.has_subscription()) {
      status = absl::InvalidArgumentError("a subscription belongs in the first message only");
    }
    if (!status.ok()) {
      End(status);
      return;
    }
    Grant(request_.credits());
    if (first) Subscribe(request_.subscription());
    StartRead(&request_);
  }

 private:
  std::function<absl::Status()> admit_;
  v1::SubscribeFreshRequest request_;
  bool subscribed_ = false;
};

class EventStream : public StreamWriter<grpc::ServerWriteReactor<v1::WatchEventsResponse>,
                                        v1::WatchEventsResponse> {
 public:
  explicit EventStream(const StreamContext& context) : StreamWriter(context) {}
  using StreamWriter::Watch;

  bool wants_results() const override { return false; }

  void OnEvent(const std::string& camera, const Event& event, bool initial) override {
    v1::WatchEventsResponse response;
    FillEvent(camera, event, *response.mutable_event());
    response.mutable_event()->set_initial(initial);
    Push(std::move(response));
  }

  void OnRemoved(const std::string& camera) override {
    v1::WatchEventsResponse response;
    v1::Event& event = *response.mutable_event();
    event.set_kind(v1::EVENT_KIND_CAMERA_REMOVED);
    event.set_camera(camera);
    FillTime(WallClock::now(), *event.mutable_wall_time());
    Push(std::move(response));
  }

  void OnHeartbeat() override {
    v1::WatchEventsResponse response;
    FillTime(WallClock::now(), *response.mutable_heartbeat());
    Push(std::move(response));
  }

 private:
  // Skipping an event would leave the reader wrong for good; a new stream sets it right.
  void Push(v1::WatchEventsResponse response) {
    bool full = false;
    Change([&] {
      full = waiting_.size() >= kMaxWaitingEvents;
      if (!full && !ending()) waiting_.push_back(std::move(response));
    });
    if (full) End(absl::ResourceExhaustedError("the reader fell too far behind; call again"));
  }

  bool HasNext() const override { return !waiting_.empty(); }

  void TakeNext(std::unique_lock<std::mutex>&, v1::WatchEventsResponse& response) override {
    response = std::move(waiting_.front());
    waiting_.pop_front();
  }

  std::deque<v1::WatchEventsResponse> waiting_;
};

// gRPC calls OnDone only after it has been handed the stream, even if that has finished by then.
template <typename Stream, typename Start>
Stream* Open(const StreamContext& context, const absl::Status& admitted, Start start) {
  auto* stream = new Stream(context);
  if (admitted.ok()) {
    start(*stream);
  } else {
    stream->End(admitted);
  }
  return stream;
}

}  // namespace

grpc::ServerWriteReactor<v1::SubscribeResponse>* OpenResultStream(
    const StreamContext& context, const absl::Status& admitted,
    const v1::SubscribeRequest& request) {
  return Open<PlainStream>(context, admitted, [&](PlainStream& stream) {
    stream.Grant(kEndlessCredit);
    stream.Subscribe(request);
  });
}

FreshReactor* OpenFreshStream(const StreamContext& context,
                              const std::function<absl::Status()>& admit) {
  return Open<FreshStream>(context, admit(), [&](FreshStream& stream) { stream.Listen(admit); });
}

grpc::ServerWriteReactor<v1::WatchEventsResponse>* OpenEventStream(
    const StreamContext& context, const absl::Status& admitted,
    const v1::WatchEventsRequest& request) {
  return Open<EventStream>(context, admitted,
                           [&](EventStream& stream) { stream.Watch(request, false); });
}

grpc::Status ToGrpc(const absl::Status& status) {
  // The two sets of codes share their numbers.
  return {static_cast<grpc::StatusCode>(status.code()), ValidUtf8(std::string(status.message()))};
}

}  // namespace rankmask
