#include "fovea/client/resuming_call.h"

#include <fmt/format.h>

#include "fovea/base/status.h"
#include "fovea/client/retry.h"

namespace fovea {
namespace {

// Enough for the models that look back, for the cut detector and for the gaze to settle.
constexpr int kWarmUpFrames = 8;
// A frame that brings down every server which it reaches must not be taken to them all.
constexpr int kMostFruitlessCalls = 3;

}  // namespace

ResumingCall::ResumingCall(const Connection& connection, const ProtoMessage& open, Split split, bool latest)
    : connection_(connection),
      resumes_(connection.patience().seconds() > 0),
      split_(split),
      open_(open.New()),
      log_(resumes_ ? std::optional(latest ? 0 : kWarmUpFrames) : std::nullopt) {
  open_->CopyFrom(open);
}

ResumingCall::~ResumingCall() { Cancel(); }

absl::StatusOr<std::unique_ptr<ResumingCall>> ResumingCall::Open(const Connection& connection, const ProtoMessage& open,
                                                                 const ProtoMessage& response, Split split,
                                                                 bool latest) {
  std::unique_ptr<ResumingCall> call(new ResumingCall(connection, open, split, latest));
  const std::unique_ptr<ProtoMessage> reply(response.New());
  FOVEA_ASSIGN_OR_RETURN(call->info_, WithRetries(connection, [&] { return call->StartCall(*reply); }));
  call->call_is_ready_ = true;
  PinModels(call->info_, *call->open_);
  return call;
}

absl::StatusOr<v1::StreamInfo> ResumingCall::StartCall(ProtoMessage& response) {
  const std::shared_ptr<ClientCall> call = connection_.Start(*open_->GetDescriptor());
  {
    const std::lock_guard lock(mutex_);
    if (cancelled_) return absl::CancelledError("the stream was cancelled");
    call_ = call;
  }
  call->Write(*open_);
  FOVEA_ASSIGN_OR_RETURN(const bool replied, call->Read(response));
  const v1::StreamInfo* const opened = replied ? split_(response).opened : nullptr;
  if (opened == nullptr) return absl::InternalError("the server did not open the stream");
  return *opened;
}

bool ResumingCall::Write(ReplayLog::Request request, v1::Frame& frame) {
  {
    const std::lock_guard lock(mutex_);
    if (cancelled_) return false;
    log_.Add(std::move(request), frame);
  }
  return SendUnsent() || resumes_;
}

void ResumingCall::Note(ReplayLog::Request notes, v1::Frame& frame) {
  const std::lock_guard lock(mutex_);
  log_.Note(std::move(notes), frame);
}

void ResumingCall::CloseWriting() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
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
    if (!resumes_ || !IsOutage(replied.status())) {
      failure_ = replied.status();
      break;
    }
    if (const std::lock_guard lock(mutex_); closing_ && log_.all_answered()) return false;
    failure_ = Resume(replied.status(), response);
  }
  Cancel();
  return failure_;
}

bool ResumingCall::Accept(const Parts& parts) {
  if (parts.frame == nullptr) return parts.receipt;
  {
    const std::lock_guard lock(mutex_);
    const std::optional<uint32_t> index = log_.Answer(parts.frame->index());
    if (!index) return false;
    parts.frame->set_index(*index);
  }
  fruitless_calls_ = 0;
  track_ids_.Renumber(*parts.answer);
  HandOverCrop(*parts.answer, *open_);
  if (parts.frame->skipped() || parts.frame->has_error()) return true;
  if (std::exchange(owes_reset_, false) && parts.frame->reset() == v1::RESET_UNSPECIFIED) {
    parts.frame->set_reset(v1::RESET_RESUMED);
  }
  return true;
}

absl::Status ResumingCall::Resume(const absl::Status& cause, ProtoMessage& response) {
  const auto failed = [&](std::string_view why) {
    return Error(absl::StatusCode::kUnavailable, "{}; the stream could not be resumed: {}", Message(cause), why);
  };
  {
    const std::scoped_lock lock(writing_, mutex_);  // Writes to the broken call fail at once.
    call_is_ready_ = false;
    if (!log_.Rewind()) return failed("its last key frame is too long ago");
    if (!log_.all_answered() && ++fruitless_calls_ > kMostFruitlessCalls) {
      return failed(fmt::format("it broke {} times at the same frame", fruitless_calls_));
    }
  }
  absl::StatusOr<v1::StreamInfo> info = cause;
  for (Retry retry(connection_); retry.Again(info.status());) info = StartCall(response);
  if (info.status() == cause) return cause;
  if (!info.ok()) return failed(Message(info.status()));
  if (!std::ranges::equal(info->models(), info_.models())) {
    return failed(fmt::format("the server now answers with {}; name the models", fmt::join(info->models(), ", ")));
  }
  track_ids_.StartNewCall();
  owes_reset_ = true;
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
}

}  // namespace fovea
