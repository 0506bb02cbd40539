// How calls meet gRPC. They use a completion queue, since the threads behind the callback API of gRPC 1.51 sleep for
// 100 ms after every idle second.
#pragma once

#include <functional>
#include <memory>

#include <grpcpp/generic/async_generic_service.h>

#include "server/transport/call_registry.h"

namespace fovea {

// The tag for one of gRPC's operations: PollQueue() runs `handler` when the operation ends, and then destroys it.
void* WhenComplete(std::function<void(bool ok)> handler);

// Handles the queue's events until it is shut down. Several threads may do so at once.
void PollQueue(grpc::CompletionQueue& queue);

// A call of any RPC, as a stream of bytes: a unary call is a stream of one message each way. Nothing is read until its
// handler asks, so a call that is refused at its start costs no more than its flow-control window.
struct RawCall {
  explicit RawCall(CallRegistry& registry) : entry(registry) {}

  CallRegistry::Entry entry;  // Destroyed last, since the server may be destroyed once no entry is left.
  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream{&context};
};

// Starts to serve a call. What it returns is run once, when the call is over: its status has gone out, or its client
// has cancelled, vanished or run out of time.
using CallHandler = std::function<std::function<void()>(std::shared_ptr<RawCall>)>;

// Hands each new call to `handler`, until the server shuts down.
void AcceptCalls(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& queue, CallRegistry& registry,
                 const CallHandler& handler);

// A long message loses its middle, since the cause comes first and the remedy last.
grpc::Status ToGrpc(const absl::Status& status);

}  // namespace fovea
