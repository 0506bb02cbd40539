// How calls meet gRPC. They use a completion queue, since the threads behind the callback API of gRPC 1.51 sleep for
// 100 ms after every idle second.
#pragma once

#include <functional>
#include <list>
#include <memory>

#include <grpcpp/completion_queue.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/byte_buffer.h>

namespace fovea {

// On the wire a unary call is a stream of one message each way, so one kind of call serves every RPC. Nothing is read
// until the call asks, so one that is refused at its start costs no more than its flow-control window.
using Wire = grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

// Asks for the next call of one RPC.
using CallRequester = std::function<void(grpc::ServerContext*, Wire*, void* tag)>;

// One of a call's operations.
class Completion {
 public:
  // Handles the queue's events until it is shut down. Several threads may do so at once.
  static void Poll(grpc::CompletionQueue& queue) {
    void* tag = nullptr;
    bool ok = false;
    while (queue.Next(&tag, &ok)) {
      auto* completion = static_cast<Completion*>(tag);
      const std::shared_ptr<void> owner = std::move(completion->owner_);
      completion->handler_(ok);
    }
  }

  explicit Completion(std::function<void(bool ok)> handler) : handler_(std::move(handler)) {}

  // The tag to give to gRPC. `owner` lives until the operation has been handled, or is abandoned.
  void* Begin(std::shared_ptr<void> owner) {
    owner_ = std::move(owner);
    return this;
  }
  void Abandon() { owner_.reset(); }

 private:
  std::function<void(bool ok)> handler_;
  std::shared_ptr<void> owner_;
};

// A service whose calls come as bytes: what generated code does for a "raw" method.
class RawService : public grpc::Service {
 public:
  CallRequester Add(std::string path, grpc::ServerCompletionQueue& queue) {
    const int index = static_cast<int>(paths_.size());
    AddMethod(new grpc::internal::RpcServiceMethod(paths_.emplace_back(std::move(path)).c_str(),
                                                   grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
    MarkMethodRaw(index);
    return [this, index, &queue](grpc::ServerContext* context, Wire* wire, void* tag) {
      RequestAsyncBidiStreaming(index, context, wire, &queue, &queue, tag);
    };
  }

 private:
  std::list<std::string> paths_;
};

// Takes the bytes over, without copying them.
inline grpc::ByteBuffer BufferOf(std::string bytes) {
  auto* held = new std::string(std::move(bytes));
  const grpc::Slice slice(held->data(), held->size(), [](void* own) { delete static_cast<std::string*>(own); }, held);
  return {&slice, 1};
}

}  // namespace fovea
