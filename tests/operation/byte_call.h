// A call made of plain bytes, as a client that knows only the RPC's path would make it.
#pragma once

#include <optional>

#include "client/cpp/blocking_stream.h"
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
    stream_.emplace(connection.channel(), *context_, path);
  }

  bool Write(const std::string& bytes) {
    const grpc::Slice slice(bytes);
    return stream_->Write({&slice, 1});
  }

  std::optional<std::string> Read() {
    grpc::ByteBuffer buffer;
    grpc::Slice slice;
    if (!stream_->Read(buffer) || !buffer.DumpToSingleSlice(&slice).ok()) return std::nullopt;
    return std::string(slice.begin(), slice.end());
  }

  // Sends the requests, half-closes, and keeps the replies.
  absl::Status Finish(const std::vector<std::string>& requests = {}) {
    for (const std::string& request : requests) Write(request);
    stream_->CloseWriting();
    while (std::optional<std::string> reply = Read()) replies.push_back(*reply);
    const grpc::Status status = stream_->Finish();
    return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
  }

  std::string Trailer(const std::string& name) const {
    const auto& trailers = context_->GetServerTrailingMetadata();
    const auto found = trailers.find(name);
    return found == trailers.end() ? "" : std::string(found->second.begin(), found->second.end());
  }

  std::vector<std::string> replies;

 private:
  std::shared_ptr<grpc::ClientContext> context_;
  std::optional<BlockingStream> stream_;
};

}  // namespace fovea
