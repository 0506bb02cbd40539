#include "src/wire/field_count.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format.h>

namespace fovea {
namespace {

class FieldCounter {
 public:
  FieldCounter(google::protobuf::io::ZeroCopyInputStream& bytes, int64_t most) : input_(&bytes), most_(most) {}

  int64_t count() const { return count_; }

  // False if the message is malformed, or has too many fields.
  bool Walk(const google::protobuf::Descriptor& type) {
    while (const uint32_t tag = input_.ReadTag()) {
      const Lite::WireType wire_type = Lite::GetTagWireType(tag);
      if (++count_ > most_ || wire_type == Lite::WIRETYPE_START_GROUP) return false;
      const bool sized = wire_type == Lite::WIRETYPE_LENGTH_DELIMITED;
      if (!(sized ? WalkSized(type.FindFieldByNumber(Lite::GetTagFieldNumber(tag))) : Lite::SkipField(&input_, tag))) {
        return false;
      }
    }
    return input_.ConsumedEntireMessage();
  }

 private:
  using Lite = google::protobuf::internal::WireFormatLite;
  using Full = google::protobuf::internal::WireFormat;

  bool WalkSized(const google::protobuf::FieldDescriptor* field) {
    int size = 0;
    if (!input_.ReadVarintSizeAsInt(&size)) return false;
    if (field != nullptr && field->message_type() != nullptr) {
      const auto [outer_limit, depth_left] = input_.IncrementRecursionDepthAndPushLimit(size);
      return depth_left >= 0 && Walk(*field->message_type()) && input_.DecrementRecursionDepthAndPopLimit(outer_limit);
    }
    if (field != nullptr && Full::WireTypeForFieldType(field->type()) == Lite::WIRETYPE_VARINT) count_ += size / 8;
    return input_.Skip(size);
  }

  google::protobuf::io::CodedInputStream input_;
  const int64_t most_;
  int64_t count_ = 0;
};

}  // namespace

std::optional<int64_t> CountFields(google::protobuf::io::ZeroCopyInputStream& bytes,
                                   const google::protobuf::Descriptor& type, int64_t most) {
  FieldCounter counter(bytes, most);
  if (counter.Walk(type) || counter.count() > most) return counter.count();
  return std::nullopt;
}

}  // namespace fovea
