#pragma once

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream.h>
#include <google/protobuf/message_lite.h>
#include <grpcpp/support/byte_buffer.h>

namespace fovea {

// Protobuf copies a string that fits into the rest of the buffer, and offers a longer one where it lies.
class SharingSliceWriter final : public google::protobuf::io::ZeroCopyOutputStream {
 public:
  using Owner = std::shared_ptr<const void>;

  explicit SharingSliceWriter(Owner owner) : owner_(std::move(owner)) {}

  bool Next(void** data, int* size) override {
    Flush();
    *data = buffer_.data();
    *size = filled_ = static_cast<int>(buffer_.size());
    return true;
  }
  void BackUp(int count) override { filled_ -= count; }
  int64_t ByteCount() const override { return flushed_ + filled_; }

  bool AllowsAliasing() const override { return true; }
  bool WriteAliasedRaw(const void* data, int size) override {
    Flush();
    const auto let_go = [](void* owner) { delete static_cast<Owner*>(owner); };
    slices_.emplace_back(const_cast<void*>(data), size, let_go, new Owner(owner_));
    flushed_ += size;
    return true;
  }

  grpc::ByteBuffer Finish() {
    Flush();
    return {slices_.data(), slices_.size()};
  }

 private:
  void Flush() {
    if (filled_ > 0) slices_.emplace_back(buffer_.data(), filled_);
    flushed_ += std::exchange(filled_, 0);
  }

  const Owner owner_;
  std::vector<grpc::Slice> slices_;
  std::array<char, 8192> buffer_;
  int filled_ = 0;
  int64_t flushed_ = 0;
};

// The message as it goes on the wire. Long strings, such as pixels, are not copied: the result points into the message
// and keeps it alive, so they must not change.
inline grpc::ByteBuffer SerializeSharing(const std::shared_ptr<const google::protobuf::MessageLite>& message) {
  SharingSliceWriter writer(message);
  {
    google::protobuf::io::CodedOutputStream coder(&writer);
    coder.EnableAliasing(true);
    message->SerializeToCodedStream(&coder);
  }
  return writer.Finish();
}

}  // namespace fovea
