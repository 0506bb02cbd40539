#include "server/transport/raw_call.h"

#include <atomic>

#include "src/program/flag_names.h"

namespace fovea {

using CompletionHandler = std::function<void(bool ok)>;

void* WhenComplete(CompletionHandler handler) { return new CompletionHandler(std::move(handler)); }

void PollQueue(grpc::CompletionQueue& queue) {
  void* tag = nullptr;
  bool ok = false;
  while (queue.Next(&tag, &ok)) (*std::unique_ptr<CompletionHandler>(static_cast<CompletionHandler*>(tag)))(ok);
}

void AcceptCalls(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& queue, CallRegistry& registry,
                 const CallHandler& handler) {
  // Another thread may see the call end while this one still starts it. Whichever is later runs `on_end`.
  struct Ending {
    std::function<void()> on_end;
    std::atomic<bool> half_way = false;

    void Arrive() {
      if (half_way.exchange(true)) on_end();
    }
  };
  const auto call = std::make_shared<RawCall>(registry);
  const auto ending = std::make_shared<Ending>();
  void* const done = WhenComplete([call, ending](bool) { ending->Arrive(); });
  call->context.AsyncNotifyWhenDone(done);
  void* const started = WhenComplete([&service, &queue, &registry, handler, call, ending, done](bool ok) {
    if (!ok) return delete static_cast<CompletionHandler*>(done);  // A call that never starts is never done.
    AcceptCalls(service, queue, registry, handler);
    ending->on_end = handler(call);
    ending->Arrive();
  });
  service.RequestCall(&call->context, &call->stream, &queue, &queue, started);
}

// A client drops its connection, with all calls on it, if trailers pass 8 KiB. Encoding can triple a message's bytes.
grpc::Status ToGrpc(const absl::Status& status) {
  constexpr size_t kBytesAtEachEnd = 1000;
  std::string message(WithFlagNames(status).message());
  if (message.size() > 2 * kBytesAtEachEnd) {
    const auto start_of_letter = [&](size_t at) {
      while (at > 0 && (message[at] & 0xC0) == 0x80) --at;
      return at;
    };
    const size_t from = start_of_letter(kBytesAtEachEnd);
    message.replace(from, start_of_letter(message.size() - kBytesAtEachEnd) - from, "...");
  }
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

}  // namespace fovea
