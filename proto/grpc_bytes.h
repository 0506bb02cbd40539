// Messages to and from gRPC's byte buffers, for the server and the clients. Nothing in src/ may include gRPC.
#pragma once

#include <string>

#include <google/protobuf/message_lite.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/proto_buffer_reader.h>

namespace fovea {

// Takes the bytes over, without copying them.
inline grpc::ByteBuffer BufferOf(std::string bytes) {
  auto* held = new std::string(std::move(bytes));
  const grpc::Slice slice(held->data(), held->size(), [](void* own) { delete static_cast<std::string*>(own); }, held);
  return {&slice, 1};
}

// Frees the bytes. False if they are no such message.
inline bool ParseBytes(grpc::ByteBuffer& bytes, google::protobuf::MessageLite& message) {
  grpc::ByteBuffer taken;
  taken.Swap(&bytes);
  grpc::ProtoBufferReader reader(&taken);
  return reader.status().ok() && message.ParseFromZeroCopyStream(&reader);
}

}  // namespace fovea
