#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>

#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

namespace fovea {

// A call of any RPC, as bytes. Each method waits for its operation, which gRPC's generic stub only starts. One thread
// may write while another reads. `context` must outlive it.
class BlockingStream {
 public:
  BlockingStream(const std::shared_ptr<grpc::Channel>& channel, grpc::ClientContext& context, const std::string& path)
      : call_(grpc::GenericStub(channel).PrepareCall(&context, path, &queue_)) {
    Run([&](void* tag) { call_->StartCall(tag); });
  }

  // These two are false once the call has ended.
  bool Write(const grpc::ByteBuffer& bytes) {
    return Run([&](void* tag) { call_->Write(bytes, tag); });
  }
  bool Read(grpc::ByteBuffer& bytes) {
    return Run([&](void* tag) { call_->Read(&bytes, tag); });
  }

  void CloseWriting() {
    Run([&](void* tag) { call_->WritesDone(tag); });
  }

  // Once Read() has failed.
  grpc::Status Finish() {
    grpc::Status status;
    Run([&](void* tag) { call_->Finish(&status, tag); });
    return status;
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

  std::mutex mutex_;
  std::condition_variable polled_;
  bool polling_ = false;
  grpc::CompletionQueue queue_;
  const std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
};

}  // namespace fovea
