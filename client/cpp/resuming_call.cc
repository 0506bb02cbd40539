#include "client/cpp/resuming_call.h"

#include <utility>

#include <fmt/format.h>

#include "fovea/base/status.h"

namespace fovea {
namespace {

// Enough for the models that look back, for the cut detector and for the gaze to settle.
constexpr int kWarmUpFrames = 8;
// A poison frame, which crashes any server that gets it, must not be sent to every replica.
constexpr int kMaxStalledCalls = 3;

absl::Status ServerTooOld(std::string_view task) {
  return Error(absl::StatusCode::kUnimplemented, "the server is too old to {} for this client; upgrade it", task);
}

}  // namespace

ResumingCall::ResumingCall(const Connection& connection, OpenRequest open_request, Split split)
    : connection_(connection),
      interrupted_(connection.patience().interruption()),
      // Even without retries, a server in another process may end a call as idle.
      keeps_frames_(connection.has_address() || connection.patience().seconds() > 0),
      split_(split),
      open_(std::move(open_request)),
      log_(keeps_frames_ ? std::optional(open_.latest || open_.stills ? 0 : kWarmUpFrames) : std::nullopt) {}

ResumingCall::~ResumingCall() { Cancel(); }

absl::StatusOr<std::unique_ptr<ResumingCall>> ResumingCall::Open(const Connection& connection, OpenRequest open_request,
                                                                 Split split, ProtoMessage& response) {
  std::unique_ptr<ResumingCall> call(new ResumingCall(connection, std::move(open_request), split));
  FOVEA_ASSIGN_OR_RETURN(call->info_, WithRetries(connection, [&] { return call->StartCall(response); }));
  call->call_is_ready_ = true;
  return call;
}

absl::StatusOr<v1::StreamInfo> ResumingCall::StartCall(ProtoMessage& response) {
  const std::shared_ptr<ClientCall> call = connection_.Start(*open_.request->GetDescriptor());
  {
    const std::lock_guard lock(mutex_);
    if (cancelled_ || interrupted_.stop_requested()) return absl::CancelledError("the stream was cancelled");
    call_ = call;
  }
  call->Write(*open_.request);
  FOVEA_ASSIGN_OR_RETURN(const bool replied, call->Read(response));
  const v1::StreamInfo* const opened = replied ? split_(response).opened : nullptr;
  if (opened == nullptr) return absl::InternalError("the server did not open the stream");
  // One that gives no token has ignored these fields, and would answer wrongly.
  if (opened->resume_token().empty() && open_.stills) return ServerTooOld("take stills");
  if (opened->resume_token().empty() && retry_) return ServerTooOld("resume a stream");
  open_.resume_token = opened->resume_token();
  return *opened;
}

bool ResumingCall::Write(ReplayLog::Request request, v1::Frame& frame, ReplayLog::Thumbnail thumbnail) {
  {
    const std::lock_guard lock(mutex_);
    if (cancelled_) return false;
    log_.Add(std::move(request), frame, std::move(thumbnail));
    call_made_progress_ = true;
  }
  work_arrived_.notify_one();
  return SendUnsent() || keeps_frames_;
}

void ResumingCall::CloseWriting() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  work_arrived_.notify_one();
  SendUnsent();
}

bool ResumingCall::SendUnsent() {
  const std::lock_guard writing(writing_);
  while (true) {
    std::unique_lock lock(mutex_);
    if (!call_is_ready_) return false;
    const std::shared_ptr<ClientCall> call = call_;
    const ReplayLog::Request request = log_.TakeUnsent();
    const bool close = request == nullptr && closing_;
    if (close) call_is_ready_ = false;
    lock.unlock();
    if (close) call->CloseWriting();
    if (request == nullptr) return true;
    if (!call->Write(request)) return false;
  }
}

// Only this thread replaces the call, so it may use it without the lock.
absl::StatusOr<bool> ResumingCall::Read(ProtoMessage& response) {
  while (failure_.ok()) {
    const absl::StatusOr<bool> replied = call_->Read(response);
    if (replied.ok()) {
      if (!*replied || Accept(split_(response))) return replied;
      continue;
    }
    const absl::StatusOr<bool> goes_on = Recover(replied.status(), response);
    if (goes_on.ok() && !*goes_on) return false;
    failure_ = goes_on.status();
  }
  Cancel();
  return failure_;
}

bool ResumingCall::Accept(const Parts& parts) {
  if (parts.resume_token != nullptr && !parts.resume_token->empty()) open_.resume_token = *parts.resume_token;
  if (parts.frame == nullptr) return parts.receipt;
  {
    const std::lock_guard lock(mutex_);
    const std::optional<uint32_t> index = log_.Answer(parts.frame->index());
    if (!index) return false;
    parts.frame->set_index(*index);
    call_made_progress_ = true;
  }
  stalled_calls_ = 0;
  retry_.reset();
  if (parts.frame->skipped() || parts.frame->has_error()) return true;
  if (std::exchange(reset_pending_, false) && parts.frame->reset() == v1::RESET_UNSPECIFIED) {
    parts.frame->set_reset(v1::RESET_RESUMED);
  }
  return true;
}

absl::StatusOr<bool> ResumingCall::Recover(const absl::Status& cause, ProtoMessage& response) {
  const bool silent = IsIdleTimeout(cause);
  // The server cancels an idle call whose answers are not read, since a status would wait behind them.
  const bool idle = silent || (absl::IsCancelled(cause) && !IsOutage(cause));
  // A server may find that it is full only at the first frame of a call that was opened again.
  const bool refused = retry_ && IsServerFull(cause);
  const bool retries = (IsOutage(cause) || refused) && connection_.patience().seconds() > 0;
  if (!keeps_frames_ || !(idle || retries)) return cause;
  {
    const std::scoped_lock lock(writing_, mutex_);  // Writes to the broken call fail at once.
    call_is_ready_ = false;
  }
  if (idle && !AwaitWork(silent)) return absl::CancelledError("the stream was cancelled");
  {
    const std::lock_guard lock(mutex_);
    if (closing_ && log_.all_answered()) return false;
    if (!silent && !refused && !log_.all_answered()) ++stalled_calls_;
  }
  if (!refused) retry_.emplace(connection_, /*was_admitted=*/true);
  FOVEA_RETURN_IF_ERROR(Resume(cause, /*at_once=*/idle, response));
  return true;
}

// A planner and a video decoder hold frames until more come. A frame may also have been lost as the call ended. Sending
// them again tells which: if that call times out without progress, nothing was lost.
bool ResumingCall::AwaitWork(bool server_had_nothing_to_do) {
  std::unique_lock lock(mutex_);
  work_arrived_.wait(lock, interrupted_, [&] {
    return cancelled_ || closing_ || (!log_.all_answered() && (call_made_progress_ || !server_had_nothing_to_do));
  });
  return !cancelled_ && !interrupted_.stop_requested();
}

absl::Status ResumingCall::Resume(const absl::Status& cause, bool at_once, ProtoMessage& response) {
  const auto failed = [&](std::string_view why) {
    return Error(absl::StatusCode::kUnavailable, "{}; the stream could not be resumed: {}", Message(cause), why);
  };
  if (stalled_calls_ > kMaxStalledCalls) {
    return failed(fmt::format("it broke {} times at the same frame", stalled_calls_));
  }
  {
    const std::scoped_lock lock(writing_, mutex_);
    if (!log_.Rewind()) return failed("its last key frame is too far back, or its frames were too large to keep");
    call_made_progress_ = false;
  }
  absl::StatusOr<v1::StreamInfo> info = at_once ? StartCall(response) : cause;
  while (retry_->Again(info.status())) info = StartCall(response);
  if (info.status() == cause) return cause;
  if (!info.ok()) return failed(Message(info.status()));
  reset_pending_ = true;
  replayer_ = {};
  {
    const std::lock_guard lock(mutex_);
    call_is_ready_ = true;
  }
  replayer_ = std::jthread([this] { SendUnsent(); });
  return absl::OkStatus();
}

void ResumingCall::Cancel() {
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  if (call_ != nullptr) call_->Cancel();
  work_arrived_.notify_one();
}

}  // namespace fovea
