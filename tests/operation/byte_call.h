// A call made of plain bytes, as a client that knows only the RPC's path would make it.
#pragma once

#include <optional>

#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

#include "fovea/client/connection.h"

namespace fovea {

class ByteCall {
 public:
  ByteCall(const Connection& connection, const std::string& path,
           std::chrono::milliseconds timeout = std::chrono::minutes(2),
           grpc_compression_algorithm compression = GRPC_COMPRESS_NONE)
      : context_(connection.NewContext()) {
    context_->set_deadline(std::chrono::system_clock::now() + timeout);
    if (compression != GRPC_COMPRESS_NONE) context_->set_compression_algorithm(compression);
    stream_ = grpc::GenericStub(connection.channel()).PrepareCall(context_.get(), path, queue_.get());
    stream_->StartCall(this);
    Await();
  }

  bool Write(const std::string& bytes) {
    const grpc::Slice slice(bytes);
    stream_->Write({&slice, 1}, this);
    return Await();
  }

  std::optional<std::string> Read() {
    grpc::ByteBuffer buffer;
    grpc::Slice slice;
    stream_->Read(&buffer, this);
    if (!Await() || !buffer.DumpToSingleSlice(&slice).ok()) return std::nullopt;
    return std::string(slice.begin(), slice.end());
  }

  // Sends the requests, half-closes, and keeps the replies.
  absl::Status Finish(const std::vector<std::string>& requests = {}) {
    for (const std::string& request : requests) Write(request);
    stream_->WritesDone(this);
    Await();
    while (std::optional<std::string> reply = Read()) replies.push_back(*reply);
    grpc::Status status;
    stream_->Finish(&status, this);
    Await();
    return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
  }

  std::string Trailer(const std::string& name) const {
    const auto& trailers = context_->GetServerTrailingMetadata();
    const auto found = trailers.find(name);
    return found == trailers.end() ? "" : std::string(found->second.begin(), found->second.end());
  }

  std::vector<std::string> replies;

 private:
  bool Await() {
    void* tag = nullptr;
    bool ok = false;
    return queue_->Next(&tag, &ok) && ok;
  }

  std::unique_ptr<grpc::CompletionQueue> queue_ = std::make_unique<grpc::CompletionQueue>();
  std::shared_ptr<grpc::ClientContext> context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
};

}  // namespace fovea
