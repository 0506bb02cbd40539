// The one place where gRPC meets the runtime. It uses a completion queue, since the threads behind the callback API of
// gRPC 1.51 sleep for 100 ms after every idle second.
#pragma once

#include <memory>
#include <mutex>

#include <grpcpp/completion_queue.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/byte_buffer.h>

#include "fovea/runtime/stream.h"
#include "server/call_registry.h"
#include "server/session.h"

namespace fovea {

// On the wire a unary call is a stream of one message each way, so one kind of call serves every RPC.
using Wire = grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

// One RPC of a running server. It outlives its calls.
struct Endpoint {
  Route route;
  SessionContext context;
  WorkerPool& pool;
  CallRegistry& calls;
  std::function<void(grpc::ServerContext*, Wire*, void* tag)> request_call;
};

// Moves one call's messages between the network and its Stream, and never blocks. The operations that are under way
// keep it alive.
class Call : public std::enable_shared_from_this<Call> {
 public:
  // Serves the endpoint until the server shuts down.
  static void Await(const Endpoint& endpoint);

  // Handles the queue's events until it is shut down. Several threads may do so at once.
  static void Poll(grpc::CompletionQueue& queue);

  explicit Call(const Endpoint& endpoint);

  // Takes no more requests, answers those received, and ends with `status`.
  void Close(absl::Status status);

 private:
  struct Operation {
    void (Call::*on_complete)(bool ok);
    std::shared_ptr<Call> owner;  // Set while it is under way.
  };

  void* Begin(Operation& operation);
  void OnStart(bool ok);
  void OnRead(bool ok);
  void OnWrite(bool ok);
  void OnFinish(bool ok);
  void OnDone(bool ok);
  absl::Status Receive();
  absl::Status Enqueue(InputOr input, int64_t bytes);
  void Advance();

  const Endpoint& endpoint_;
  CallRegistry::Entry entry_;  // Goes last, since the server may be destroyed once no entry is left.
  grpc::ServerContext context_;
  Wire wire_{&context_};
  grpc::ByteBuffer received_;
  std::shared_ptr<Session> session_;
  std::shared_ptr<Stream> stream_;

  Operation start_{&Call::OnStart};
  Operation read_{&Call::OnRead};
  Operation write_{&Call::OnWrite};
  Operation finish_{&Call::OnFinish};
  Operation done_{&Call::OnDone};

  std::mutex mutex_;
  bool reading_ = false;
  bool writing_ = false;
  std::optional<absl::StatusCode> ended_;  // Once set, no operation may begin.
};

}  // namespace fovea
