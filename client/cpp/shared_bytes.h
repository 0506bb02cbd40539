#pragma once

#include <memory>

#include <google/protobuf/message_lite.h>
#include <grpcpp/support/byte_buffer.h>

namespace fovea {

// The message as it goes on the wire. Long strings, such as pixels, are not copied: the result points into the message
// and keeps it alive, so they must not change.
grpc::ByteBuffer SerializeSharing(const std::shared_ptr<const google::protobuf::MessageLite>& message);

}  // namespace fovea
