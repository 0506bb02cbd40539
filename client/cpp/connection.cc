#include "fovea/client/connection.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include <grpcpp/generic/generic_stub.h>

#include "client/cpp/dialer.h"
#include "client/cpp/shared_bytes.h"
#include "fovea/base/status.h"
#include "fovea/client/retry.h"
#include "proto/grpc_bytes.h"
#include "src/wire/rpc.h"

namespace fovea {

class OpenCalls {
 public:
  // The context of a new call, which is listed for as long as it lives.
  std::shared_ptr<grpc::ClientContext> Add() {
    const std::lock_guard lock(mutex_);
    std::erase_if(contexts_, [](const auto& context) { return context.expired(); });
    auto context = std::make_shared<grpc::ClientContext>();
    contexts_.push_back(context);
    return context;
  }

  void Cancel() {
    const std::lock_guard lock(mutex_);
    for (const std::weak_ptr<grpc::ClientContext>& weak : contexts_) {
      if (const auto context = weak.lock()) context->TryCancel();
    }
  }

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<grpc::ClientContext>> contexts_;
};

namespace {

using ProtoMessage = google::protobuf::Message;

// gRPC gives every broken connection one code, so only its message tells the causes apart.
std::string_view ConnectionAdvice(const std::string& words) {
  const auto says = [&](const char* text) { return words.find(text) != std::string::npos; };
  if (says("certificate verify failed")) {
    return "has a certificate that is not trusted here, or has expired; give its authority with ClientAccess::ca_file";
  }
  if (says("not in peer certificate"))
    return "has a certificate for another name; give that name with ClientAccess::server_name";
  // It drops each address for which it cannot set up TLS.
  if (says("empty address list"))
    return "was not contacted; check that ClientAccess::key_file belongs to ClientAccess::certificate_file";
  const bool connecting = says("failed to connect to all addresses");
  if (connecting && (says("andshake") || says("Socket closed") || says("reset by peer") || says("Broken pipe"))) {
    return "closed the connection; check whether it uses ClientAccess::tls, and whether it needs "
           "ClientAccess::certificate_file";
  }
  return connecting || says("resolution failed") ? "does not answer; check the address, and that it runs" : "went away";
}

absl::Status FromGrpc(const grpc::Status& status, grpc::Channel& channel, const std::string& address) {
  const absl::Status result(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
  if (!absl::IsUnavailable(result) || channel.GetState(false) == GRPC_CHANNEL_READY) return result;
  return WithContext(result, fmt::format("the server at {} {}", address, ConnectionAdvice(status.error_message())));
}

absl::Status ParseReply(grpc::ByteBuffer& reply, ProtoMessage& response, const std::string& address) {
  if (ParseBytes(reply, response)) return absl::OkStatus();
  return Error(absl::StatusCode::kInternal, "the server at {} sent no valid {}; check that it is fovea's", address,
               response.GetTypeName());
}

// gRPC's generic stub only starts operations, so each method here waits for its own on a completion queue.
class GrpcCall final : public ClientCall {
 public:
  GrpcCall(const Connection& connection, const std::string& path, std::string address)
      : channel_(connection.channel()),
        address_(std::move(address)),
        context_(connection.NewContext()),
        stream_(grpc::GenericStub(channel_).PrepareCall(context_.get(), path, &queue_)) {
    Run([&](void* tag) { stream_->StartCall(tag); });
  }

  ~GrpcCall() override {
    if (!result_) Cancel();
  }

  bool Write(const ProtoMessage& request) override { return WriteBytes(BufferOf(request.SerializeAsString())); }
  bool Write(const std::shared_ptr<const ProtoMessage>& request) override {
    return WriteBytes(SerializeSharing(request));
  }
  void CloseWriting() override {
    Run([&](void* tag) { stream_->WritesDone(tag); });
  }
  void Cancel() override { context_->TryCancel(); }

  absl::StatusOr<bool> Read(ProtoMessage& response) override {
    // It reads bytes, because a typed read fails in the same way for the end and for a reply that does not parse.
    if (grpc::ByteBuffer reply; !result_ && Run([&](void* tag) { stream_->Read(&reply, tag); })) {
      const absl::Status parsed = ParseReply(reply, response, address_);
      if (parsed.ok()) return true;
      Cancel();
      result_ = parsed;
    }
    if (!result_) {
      grpc::Status status;
      Run([&](void* tag) { stream_->Finish(&status, tag); });
      result_ = FromGrpc(status, *channel_, address_);
    }
    if (!result_->ok()) return *result_;
    return false;
  }

 private:
  // The queue gives any operation's result to any thread, so one thread polls it and passes on the other's result.
  bool Run(const auto& start) {
    std::optional<bool> result;
    start(&result);
    std::unique_lock lock(mutex_);
    while (true) {
      polled_.wait(lock, [&] { return result || !polling_; });
      if (result) return *result;
      polling_ = true;
      lock.unlock();
      void* tag = nullptr;
      bool ok = false;
      queue_.Next(&tag, &ok);
      lock.lock();
      *static_cast<std::optional<bool>*>(tag) = ok;
      polling_ = false;
      polled_.notify_all();
    }
  }

  bool WriteBytes(const grpc::ByteBuffer& bytes) {
    return Run([&](void* tag) { stream_->Write(bytes, tag); });
  }

  const std::shared_ptr<grpc::Channel> channel_;
  const std::string address_;
  grpc::CompletionQueue queue_;
  const std::shared_ptr<grpc::ClientContext> context_;
  const std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  std::optional<absl::Status> result_;

  std::mutex mutex_;
  std::condition_variable polled_;
  bool polling_ = false;
};

}  // namespace

absl::Status ClientCall::ReadReply(ProtoMessage& reply) {
  FOVEA_ASSIGN_OR_RETURN(const bool replied, Read(reply));
  return replied ? absl::OkStatus() : absl::InternalError("the server ended the stream without an answer");
}

Connection::Connection(std::shared_ptr<grpc::Channel> channel, std::string address)
    : channel_(std::move(channel)),
      address_(std::move(address)),
      open_calls_(std::make_shared<OpenCalls>()),
      retry_policy_(std::make_shared<RetryPolicy>()) {}

void Connection::CancelCalls() const {
  retry_policy_->Interrupt();
  open_calls_->Cancel();
}

bool Connection::FailsToConnect() const { return channel_->GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE; }

Connection Connection::To(const std::string& address) { return *To(address, {}); }

absl::StatusOr<Connection> Connection::To(const std::string& address, const ClientAccess& access) {
  FOVEA_ASSIGN_OR_RETURN(std::shared_ptr<Dialer> dialer, Dialer::To(address, access));
  Connection connection(dialer->Dial(), address);
  connection.dialer_ = std::move(dialer);
  return connection;
}

Connection Connection::Over(std::shared_ptr<grpc::Channel> channel) {
  Connection connection(std::move(channel), "this process");
  connection.patience().set_seconds(0);  // Such a server does not come back.
  return connection;
}

Connection Connection::WithOwnSocket() const {
  Connection another = *this;
  if (dialer_) another.channel_ = dialer_->Dial();
  return another;
}

std::shared_ptr<grpc::ClientContext> Connection::NewContext() const {
  std::shared_ptr<grpc::ClientContext> context = open_calls_->Add();
  if (dialer_) dialer_->AddToken(*context);
  return context;
}

std::unique_ptr<ClientCall> Connection::Start(const google::protobuf::Descriptor& request) const {
  return std::make_unique<GrpcCall>(*this, RpcPath(RpcTaking(request)), address_);
}

absl::Status Connection::Call(const google::protobuf::Descriptor& type, const grpc::ByteBuffer& request,
                              ProtoMessage& response) const {
  grpc::CompletionQueue queue;
  const std::shared_ptr<grpc::ClientContext> context = NewContext();
  const auto call =
      grpc::GenericStub(channel_).PrepareUnaryCall(context.get(), RpcPath(RpcTaking(type)), request, &queue);
  grpc::ByteBuffer reply;
  grpc::Status status;
  void* tag = &status;
  bool ok = false;
  call->StartCall();
  call->Finish(&reply, &status, tag);
  queue.Next(&tag, &ok);
  return status.ok() ? ParseReply(reply, response, address_) : FromGrpc(status, *channel_, address_);
}

absl::Status Connection::Call(const ProtoMessage& request, ProtoMessage& response) const {
  return Call(*request.GetDescriptor(), BufferOf(request.SerializeAsString()), response);
}

absl::Status Connection::Call(const std::shared_ptr<const ProtoMessage>& request, ProtoMessage& response) const {
  return Call(*request->GetDescriptor(), SerializeSharing(request), response);
}

}  // namespace fovea
