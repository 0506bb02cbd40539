#include "src/wire/field_count.h"

#include <google/protobuf/io/coded_stream.h>

namespace fovea {
namespace {

using google::protobuf::FieldDescriptor;

bool IsVarint(FieldDescriptor::Type type) {
  using enum FieldDescriptor::Type;
  return type == TYPE_INT32 || type == TYPE_INT64 || type == TYPE_UINT32 || type == TYPE_UINT64 ||
         type == TYPE_SINT32 || type == TYPE_SINT64 || type == TYPE_BOOL || type == TYPE_ENUM;
}

class FieldCounter {
 public:
  FieldCounter(google::protobuf::io::ZeroCopyInputStream& bytes, int64_t most) : input_(&bytes), most_(most) {}

  int64_t count() const { return count_; }

  // False if the message is malformed, or has too many fields.
  bool Walk(const google::protobuf::Descriptor& type) {
    while (const uint32_t tag = input_.ReadTag()) {
      if (++count_ > most_ || !WalkField(type, tag)) return false;
    }
    return input_.ConsumedEntireMessage();
  }

 private:
  // https://protobuf.dev/programming-guides/encoding/#structure. The API has no groups.
  bool WalkField(const google::protobuf::Descriptor& type, uint32_t tag) {
    enum WireType { kVarint = 0, kFixed64 = 1, kSized = 2, kFixed32 = 5 };
    const uint32_t wire_type = tag & 7;
    if (uint64_t value = 0; wire_type == kVarint) return input_.ReadVarint64(&value);
    if (wire_type == kSized) return WalkSized(type.FindFieldByNumber(static_cast<int>(tag >> 3)));
    return (wire_type == kFixed64 && input_.Skip(8)) || (wire_type == kFixed32 && input_.Skip(4));
  }

  bool WalkSized(const FieldDescriptor* field) {
    int size = 0;
    if (!input_.ReadVarintSizeAsInt(&size)) return false;
    if (field != nullptr && field->message_type() != nullptr) {
      const auto [outer_limit, depth_left] = input_.IncrementRecursionDepthAndPushLimit(size);
      return depth_left >= 0 && Walk(*field->message_type()) && input_.DecrementRecursionDepthAndPopLimit(outer_limit);
    }
    if (field != nullptr && IsVarint(field->type())) count_ += size / 8;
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
