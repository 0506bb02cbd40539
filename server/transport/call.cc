#include "server/transport/call.h"

#include <absl/strings/match.h>

#include "fovea/base/status.h"
#include "proto/grpc_bytes.h"
#include "server/observing/log.h"
#include "src/base/random_id.h"
#include "src/program/flag_names.h"
#include "src/wire/field_count.h"

namespace fovea {
namespace {

constexpr const char* kStreamIdHeader = "fovea-stream-id";

// Roughly what parsing adds to a field's bytes.
constexpr int64_t kParsedBytesPerField = 64;

constexpr size_t kLargeMessageBytes = 32 * kMebibyte;

// Every message about a server that is full has these words. The clients look for them too.
bool IsWorthRetrying(const absl::Status& status) {
  return absl::IsResourceExhausted(status) && absl::StrContains(status.message(), "try again later");
}

// A client whose time is up cancels the call itself, often a moment before the server's clock gets there.
absl::Status WhyGrpcEnded(const grpc::ServerContext& context) {
  const bool late = context.deadline() - std::chrono::milliseconds(20) <= std::chrono::system_clock::now();
  return late ? absl::DeadlineExceededError("") : absl::CancelledError("");
}

LogLevel LevelOfEnding(const absl::Status& status, bool is_stream) {
  if (absl::IsInternal(status) || absl::IsDataLoss(status)) return LogLevel::kError;
  if (!status.ok() && !absl::IsCancelled(status)) return LogLevel::kWarning;
  return is_stream ? LogLevel::kInfo : LogLevel::kDebug;
}

}  // namespace

std::function<void()> Call::Serve(const Endpoint& endpoint, std::shared_ptr<RawCall> raw) {
  const auto call = std::make_shared<Call>(endpoint, std::move(raw));
  call->Start();
  return std::bind_front(&Call::OnDone, call);
}

void Call::Close(absl::Status status) {
  stream_->Close(std::move(status));
  Advance();
}

void Call::EndIfIdle(std::chrono::duration<double> timeout) {
  {
    const std::lock_guard lock(mutex_);
    if (stream_->IsWorking()) last_active_ = Clock::now();
    if (Clock::now() - last_active_ < timeout) return;
  }
  Abort(Error(absl::StatusCode::kDeadlineExceeded,
              "the stream neither sent nor read for {} s; open a new one, or raise --idle-seconds", timeout.count()));
}

void Call::EndIfRevoked() {
  const int64_t version = endpoint_.server.access.tokens_version();
  if (std::exchange(tokens_version_, version) == version) return;
  const absl::StatusOr<Caller> caller = endpoint_.server.access.Identify(raw_->context);
  if (caller.ok() && *caller == state_->caller) return;
  Abort(absl::UnauthenticatedError("the credentials of this call were withdrawn or changed; call again"));
}

void Call::Start() {
  const ServerParts& server = endpoint_.server;
  tokens_version_ = server.access.tokens_version();
  const absl::StatusOr<Caller> caller = server.access.Identify(raw_->context);
  {
    const std::lock_guard lock(mutex_);
    id_ = RandomId().substr(0, 16);
    peer_ = raw_->context.peer();
    began_ = last_active_ = Clock::now();
    state_.reset(new State{caller.value_or(Caller{"", CallerRole::kUse}), {server.metrics, endpoint_.series}});
    stream_ = std::make_shared<Stream>(Stream::Options{.pool = &server.pool,
                                                       .budget = &server.budget,
                                                       .max_bytes = server.options.limits.stream_bytes,
                                                       .meter = &state_->metrics,
                                                       .on_progress =
                                                           [weak = weak_from_this()] {
                                                             if (const auto call = weak.lock()) call->Advance();
                                                           },
                                                       .state = state_});
    state_->metrics.CallOpened();
    if (absl::Status status = caller.ok() ? Admit() : caller.status(); !status.ok()) stream_->Close(std::move(status));
  }
  Advance();
}

absl::Status Call::Admit() {
  const ServerParts& server = endpoint_.server;
  if (!server.budget.HasRoom()) {
    return ResourceExhausted("the server's queues are full; try again later or raise --max-total-bytes");
  }
  FOVEA_RETURN_IF_ERROR(raw_->entry.Admit(weak_from_this(), state_->caller.name, server.options.limits));
  state_->session = endpoint_.route.make_session(
      {.options = server.options,
       .budget = server.budget,
       .uploads = server.uploads,
       .catalogue = server.catalogue,
       .changes = {server.catalogue, std::bind_front(&Access::CheckMayChange, &server.access, state_->caller, peer_)},
       .caller = state_->caller,
       .metrics = state_->metrics});
  LogEvent(LogLevel::kDebug, "call began").Text("stream", id_).Text("rpc", endpoint_.series.rpc()).Write();
  return absl::OkStatus();
}

void Call::OnRead(bool ok) {
  if (!ok || received_.Length() < kLargeMessageBytes) return TakeRequest(ok);
  // Parsing it here would hold up the messages of all other calls.
  endpoint_.server.pool.Post([self = shared_from_this()] { self->TakeRequest(true); });
}

void Call::TakeRequest(bool ok) {
  const bool unary = !endpoint_.route.method->client_streaming();
  absl::Status status;
  if (ok) {
    status = Receive();
  } else {
    status = unary ? InvalidArgument("the call has no request") : Enqueue(state_->session->End(), 0);
  }
  received_.Clear();
  if (!ok || unary || !status.ok()) stream_->Close(status);
  {
    const std::lock_guard lock(mutex_);
    reading_ = false;
    last_active_ = Clock::now();
  }
  Advance();
}

absl::Status Call::Receive() {
  using google::protobuf::Message;
  const google::protobuf::Descriptor* type = endpoint_.route.method->input_type();
  const auto bytes = static_cast<int64_t>(received_.Length());
  const int64_t most_fields = endpoint_.server.options.limits.message_fields;
  const std::optional<int64_t> fields = [&] {
    grpc::ProtoBufferReader reader(&received_);
    return CountFields(reader, *type, most_fields);
  }();
  if (fields > most_fields) {
    return ResourceExhausted("the message has more than {} fields; send it in parts, or raise --max-message-fields",
                             most_fields);
  }
  try {
    const std::unique_ptr<Message> request(
        google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
    if (!fields || !ParseBytes(received_, *request)) {
      return InvalidArgument("the message is not a {}", type->full_name());
    }
    return Enqueue(state_->session->Receive(*request), bytes + kParsedBytesPerField * *fields);
  } catch (const std::bad_alloc&) {
    return ResourceExhausted("the server has no memory for a message of {} bytes; try again later", bytes);
  }
}

absl::Status Call::Enqueue(InputOr input, int64_t bytes) {
  if (!input.ok()) return input.status();
  if (*input != nullptr) stream_->Push(*std::move(input), bytes);
  return absl::OkStatus();
}

void Call::OnWrite(bool ok) {
  if (!ok) stream_->Cancel();
  {
    const std::lock_guard lock(mutex_);
    writing_ = false;
    last_active_ = Clock::now();
  }
  Advance();
}

void Call::OnDone() {
  const std::lock_guard lock(mutex_);
  if (!ended_ || (raw_->context.IsCancelled() && !status_decided_)) ended_ = WhyGrpcEnded(raw_->context);
  stream_->Cancel();
  raw_->entry.Release();
  LogEnd();
  state_->metrics.CallClosed(ended_->code());
}

void Call::Abort(const absl::Status& status) {
  const std::lock_guard lock(mutex_);
  if (ended_) return;
  stream_->Cancel();
  status_decided_ = true;
  if (!writing_) return Finish(status);
  ended_ = status;
  raw_->context.TryCancel();  // A status would wait behind the answer that the client does not take.
}

// The operations begin outside the lock, since they wake the threads that need it next.
void Call::Advance() {
  std::unique_lock lock(mutex_);
  if (ended_) return;
  // gRPC aborts the process if a write begins before the last one has completed.
  std::optional<std::string> answer = writing_ ? std::nullopt : stream_->PopAnswer();
  if (answer) {
    if (!std::exchange(has_written_, true)) raw_->context.AddInitialMetadata(kStreamIdHeader, id_);
    writing_ = true;
  } else if (const std::optional<absl::Status> result = writing_ ? std::nullopt : stream_->Result()) {
    status_decided_ = state_->session == nullptr;
    return Finish(*result);
  }
  const bool read = !reading_ && stream_->WantsInput();
  reading_ = reading_ || read;
  lock.unlock();
  if (answer)
    raw_->stream.Write(BufferOf(*std::move(answer)), WhenComplete(std::bind_front(&Call::OnWrite, shared_from_this())));
  if (read) raw_->stream.Read(&received_, WhenComplete(std::bind_front(&Call::OnRead, shared_from_this())));
}

void Call::Finish(const absl::Status& status) {
  ended_ = status;
  raw_->entry.Release();  // Before the client hears of it, so that it can reuse the slot at once.
  raw_->context.AddTrailingMetadata(kStreamIdHeader, id_);
  if (IsWorthRetrying(status)) {
    // A second of jitter, so that clients that were refused together do not retry together.
    raw_->context.AddTrailingMetadata("grpc-retry-pushback-ms",
                                      std::to_string(500 + std::hash<std::string>()(id_) % 1000));
  }
  raw_->stream.Finish(ToGrpc(status), WhenComplete([self = shared_from_this()](bool) {}));
}

void Call::LogEnd() const {
  const RpcMetrics& metrics = state_->metrics;
  LogEvent(LevelOfEnding(*ended_, endpoint_.route.method->client_streaming()), "call ended")
      .Text("stream", id_)
      .Text("rpc", endpoint_.series.rpc())
      .Text("caller", state_->caller.name)
      .Text("peer", peer_)
      .Text("code", absl::StatusCodeToString(ended_->code()))
      .Text("error", WithFlagNames(Message(*ended_)))
      .Text("models", metrics.ModelList())
      .Number("milliseconds", static_cast<double>((Clock::now() - began_) / std::chrono::milliseconds(1)))
      .Number("frames", static_cast<double>(metrics.frames(FrameOutcome::kAnalysed)))
      .Number("skipped", static_cast<double>(metrics.frames(FrameOutcome::kSkipped)))
      .Number("bad", static_cast<double>(metrics.frames(FrameOutcome::kBad)))
      .Write();
}

}  // namespace fovea
