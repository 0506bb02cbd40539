#include "client/cli/load/camera_load.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <random>

#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

#include "client/cpp/send_window.h"
#include "fovea/wire/convert.h"
#include "proto/grpc_bytes.h"
#include "src/wire/rpc.h"

namespace fovea {
namespace {

constexpr double kLoadPollSeconds = 0.1;
constexpr double kLoadTimeoutSeconds = 30;  // For the streams to open, and for their last answers.

// What the cameras of one run share.
struct LoadRun {
  const CameraLoad& load;
  const std::function<void(const FrameTiming&)>& report;
  std::vector<grpc::Slice> clip;  // Each is a PredictRequest, but for the frame's index and time.
  grpc::CompletionQueue queue;
  std::chrono::steady_clock::time_point start;
  int opening = 0;     // Streams that have neither opened nor failed.
  int operations = 0;  // Pending on the completion queue.
  absl::Status first_error;

  double Now() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); }
};

// One stream of a CameraLoad. It must outlive its operations.
class LoadCamera {
 public:
  using Handler = std::function<void(bool ok)>;  // What the queue's tags point to.

  // `phase` is when its first frame is due.
  LoadCamera(LoadRun& run, const Connection& connection, double phase)
      : run_(run), connection_(connection.WithOwnSocket()), phase_(phase), context_(connection_.NewContext()) {
    written_ = [this](bool ok) {
      may_write_ = ok;
      Send();
    };
    started_ = [this](bool ok) {
      if (!ok) return OnRead(false);
      v1::PredictRequest request;
      *request.mutable_open() = run_.load.open;
      call_->Write(BufferOf(request.SerializeAsString()), Begin(written_));
      call_->Read(&received_, Begin(read_));
    };
    ++run_.opening;
    call_ = grpc::GenericStub(connection_.channel())
                .PrepareCall(context_.get(), RpcPath(RpcTaking(*v1::PredictRequest::descriptor())), &run_.queue);
    call_->StartCall(Begin(started_));
  }

  double next_due() const { return Due(captured_); }
  void Capture() {
    const uint32_t index = captured_++;
    if (ended_) return Settle(index, FrameTiming::Kind::kFailed);
    if (run_.load.open.overload() == v1::OVERLOAD_LATEST && unsent_.size() + unanswered_.size() >= Window()) {
      return Settle(index, FrameTiming::Kind::kDropped);
    }
    unsent_.push_back(index);
    Send();
  }

  // Drops the frames that it has not sent, and ends once the rest are answered.
  void Close() {
    for (const uint32_t index : std::exchange(unsent_, {})) Settle(index, FrameTiming::Kind::kDropped);
    closing_ = true;
    Send();
  }

  void Cancel() { context_->TryCancel(); }

 private:
  double Due(uint32_t index) const { return phase_ + index / run_.load.frames_per_second; }
  void* Begin(Handler& handler) {
    ++run_.operations;
    return &handler;
  }

  void Settle(uint32_t index, FrameTiming::Kind kind) const { run_.report({kind, Due(index), run_.Now()}); }

  size_t Window() { return run_.load.window > 0 ? run_.load.window : live_window_.Size(offered_window_); }

  void Send() {
    if (!may_write_ || ended_ || half_closed_) return;
    if (closing_) {
      half_closed_ = true;
      return call_->WritesDone(Begin(written_));
    }
    if (unsent_.empty() || unanswered_.size() >= Window()) return;
    const uint32_t index = unanswered_.emplace_back(unsent_.front());
    unsent_.pop_front();
    v1::PredictRequest stamp;
    stamp.mutable_frame()->set_index(index);
    stamp.mutable_frame()->set_time_seconds(Due(index));
    const size_t last = run_.clip.size() - 1;
    const size_t step = index % std::max<size_t>(2 * last, 1);
    // Protobuf reads two messages in a row as one.
    const std::array slices = {grpc::Slice(stamp.SerializeAsString()),
                               run_.clip[step <= last ? step : 2 * last - step]};
    may_write_ = false;
    call_->Write({slices.data(), slices.size()}, Begin(written_));
  }

  void OnRead(bool ok) {
    if (!ok) {
      ended_ = true;
      return call_->Finish(&status_, Begin(finished_));
    }
    if (!ParseBytes(received_, response_)) Cancel();
    if (!std::exchange(opened_, true)) {
      --run_.opening;
      offered_window_ = response_.opened().window();
    } else if (!unanswered_.empty()) {
      const v1::FrameStatus& frame = response_.prediction().frame();
      using enum FrameTiming::Kind;
      run_.first_error.Update(FromProto(frame.error()));
      Settle(unanswered_.front(), frame.has_error() ? kFailed : frame.skipped() ? kSkipped : kAnalysed);
      unanswered_.pop_front();
      live_window_.Answered(frame.skipped());
    }
    call_->Read(&received_, Begin(read_));
    Send();
  }

  void OnFinish() {
    if (!opened_) --run_.opening;
    run_.first_error.Update({static_cast<absl::StatusCode>(status_.error_code()), status_.error_message()});
    for (std::deque<uint32_t>* lost : {&unanswered_, &unsent_}) {
      for (const uint32_t index : std::exchange(*lost, {})) Settle(index, FrameTiming::Kind::kFailed);
    }
  }

  LoadRun& run_;
  const Connection connection_;
  const double phase_;
  const std::shared_ptr<grpc::ClientContext> context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  grpc::ByteBuffer received_;
  v1::PredictResponse response_;
  grpc::Status status_;
  Handler started_;
  Handler written_;
  Handler read_ = [this](bool ok) { OnRead(ok); };
  Handler finished_ = [this](bool) { OnFinish(); };

  uint32_t captured_ = 0;
  std::deque<uint32_t> unsent_;
  std::deque<uint32_t> unanswered_;
  size_t offered_window_ = 0;
  LiveWindow live_window_;
  bool opened_ = false;
  bool may_write_ = false;
  bool closing_ = false;
  bool half_closed_ = false;
  bool ended_ = false;
};

// Handles one event, unless none comes by then.
void HandleLoadEvent(LoadRun& run, double until) {
  const double wait = std::clamp(until - run.Now(), 0.0, kLoadPollSeconds);
  const gpr_timespec deadline =
      gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_micros(static_cast<int64_t>(1e6 * wait), GPR_TIMESPAN));
  void* tag = nullptr;
  bool ok = false;
  if (run.queue.AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) return;
  --run.operations;
  (*static_cast<LoadCamera::Handler*>(tag))(ok);
}

// In rising order, so that the cameras fall due one after another.
std::vector<double> CameraPhases(const CameraLoad& load) {
  std::mt19937 random(1);
  std::vector<double> phases(load.cameras);
  for (double& phase : phases) phase = std::uniform_real_distribution(0.0, 1 / load.frames_per_second)(random);
  std::ranges::sort(phases);
  phases.resize(load.cameras + load.idle_streams);
  return phases;
}

}  // namespace

absl::Status RunCameras(const Connection& connection, const CameraLoad& load,
                        const std::function<void(const FrameTiming&)>& report,
                        const std::function<bool(double seconds)>& keep_going) {
  LoadRun run{.load = load, .report = report, .start = std::chrono::steady_clock::now()};
  for (const v1::Frame& frame : load.clip) {
    v1::PredictRequest request;
    *request.mutable_frame() = frame;
    request.mutable_frame()->clear_index();
    request.mutable_frame()->clear_time_seconds();
    run.clip.emplace_back(request.SerializeAsString());
  }
  std::deque<LoadCamera> cameras;
  const auto await_none = [&](const int& count) {
    const double give_up = run.Now() + kLoadTimeoutSeconds;
    while (count > 0 && run.Now() < give_up) HandleLoadEvent(run, give_up);
    if (count == 0) return;
    run.first_error.Update(absl::DeadlineExceededError("the server left streams unanswered for too long"));
    for (LoadCamera& camera : cameras) camera.Cancel();
    while (count > 0) HandleLoadEvent(run, run.Now() + kLoadPollSeconds);
  };
  for (const double phase : CameraPhases(load)) cameras.emplace_back(run, connection, phase);
  await_none(run.opening);

  run.start = std::chrono::steady_clock::now();
  int turn = 0;
  const auto next_due = [&] {
    return load.cameras == 0 ? load.seconds : std::min(cameras[turn].next_due(), load.seconds);
  };
  for (double now = 0; now < load.seconds;) {
    HandleLoadEvent(run, next_due());
    now = run.Now();
    // All at once: the queue rounds each wait up to a millisecond, and several frames may fall due in one.
    for (; next_due() < std::min(now, load.seconds); turn = (turn + 1) % load.cameras) cameras[turn].Capture();
    if (!keep_going(now)) break;
  }
  for (LoadCamera& camera : cameras) camera.Close();
  await_none(run.operations);
  return run.first_error;
}

}  // namespace fovea
