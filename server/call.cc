#include "server/call.h"

#include <grpcpp/impl/codegen/proto_utils.h>
#include <spdlog/spdlog.h>

#include "fovea/base/status.h"

namespace fovea {

void Call::Await(const Endpoint& endpoint) {
  const auto call = std::make_shared<Call>(endpoint);
  call->context_.AsyncNotifyWhenDone(&call->done_);
  call->done_.owner = call;
  endpoint.request_call(&call->context_, &call->wire_, call->Begin(call->start_));
}

void Call::Poll(grpc::CompletionQueue& queue) {
  void* tag = nullptr;
  bool ok = false;
  while (queue.Next(&tag, &ok)) {
    auto* operation = static_cast<Operation*>(tag);
    const std::shared_ptr<Call> call = std::move(operation->owner);
    std::invoke(operation->on_complete, call, ok);
  }
}

Call::Call(const Endpoint& endpoint) : endpoint_(endpoint), entry_(endpoint.calls) {}

void Call::Close(absl::Status status) {
  stream_->Close(std::move(status));
  Advance();
}

void* Call::Begin(Operation& operation) {
  operation.owner = shared_from_this();
  return &operation;
}

void Call::OnStart(bool ok) {
  if (!ok) {
    done_.owner.reset();  // A call that never starts is never done.
    return;
  }
  Await(endpoint_);
  const ServerLimits& limits = endpoint_.context.options.limits;
  {
    const std::lock_guard lock(mutex_);
    session_ = endpoint_.route.make_session(endpoint_.context);
    stream_ = std::make_shared<Stream>(Stream::Options{.pool = &endpoint_.pool,
                                                       .budget = &endpoint_.context.budget,
                                                       .max_bytes = limits.stream_bytes,
                                                       .meter = &endpoint_.context.metrics,
                                                       .on_progress =
                                                           [weak = weak_from_this()] {
                                                             if (const auto call = weak.lock()) call->Advance();
                                                           },
                                                       .state = session_});
    if (ended_) return;  // Another thread has already seen it done.
    if (!entry_.Admit(weak_from_this(), limits.streams)) {
      stream_->Close(ResourceExhausted(
          "the server is at its limit of {} open streams; try again later or raise --max-streams", limits.streams));
    }
    endpoint_.context.metrics.CallOpened();
  }
  Advance();
}

void Call::OnRead(bool ok) {
  const bool unary = !endpoint_.route.method->client_streaming();
  absl::Status status;
  if (ok) {
    status = Receive();
  } else {
    status = unary ? InvalidArgument("the call has no request") : Enqueue(session_->End(), 0);
  }
  if (!ok || unary || !status.ok()) stream_->Close(status);
  {
    const std::lock_guard lock(mutex_);
    reading_ = false;
  }
  Advance();
}

absl::Status Call::Receive() {
  using google::protobuf::Message;
  const google::protobuf::Descriptor* type = endpoint_.route.method->input_type();
  const auto bytes = static_cast<int64_t>(received_.Length());
  try {
    const std::unique_ptr<Message> request(
        google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
    if (!grpc::SerializationTraits<Message>::Deserialize(&received_, request.get()).ok()) {
      return InvalidArgument("the message is not a {}", type->full_name());
    }
    return Enqueue(session_->Receive(*request), bytes);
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
  }
  Advance();
}

void Call::OnFinish(bool /*ok*/) {}

// After the status went out, or the client cancelled, vanished or ran out of time.
void Call::OnDone(bool /*ok*/) {
  const std::lock_guard lock(mutex_);
  if (!ended_ || context_.IsCancelled()) ended_ = absl::StatusCode::kCancelled;
  if (stream_ == nullptr) return;
  stream_->Cancel();
  entry_.Release();
  endpoint_.context.metrics.CallClosed(*ended_);
}

void Call::Advance() {
  const std::lock_guard lock(mutex_);
  if (ended_) return;
  if (!writing_) {
    if (const std::optional<std::string> answer = stream_->PopAnswer()) {
      writing_ = true;
      const grpc::Slice slice(*answer);
      wire_.Write(grpc::ByteBuffer(&slice, 1), Begin(write_));
    } else if (const std::optional<absl::Status> result = stream_->Result()) {
      ended_ = result->code();
      entry_.Release();  // Before the client hears of it, so that it can take the place again at once.
      if (absl::IsInternal(*result) || absl::IsDataLoss(*result)) {
        spdlog::error("{} failed: {}", endpoint_.route.method->name(), Message(*result));
      }
      wire_.Finish({static_cast<grpc::StatusCode>(result->code()), std::string(result->message())}, Begin(finish_));
      return;
    }
  }
  if (!reading_ && stream_->WantsInput()) {
    reading_ = true;
    wire_.Read(&received_, Begin(read_));
  }
}

}  // namespace fovea
