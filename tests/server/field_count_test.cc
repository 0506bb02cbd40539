#include "src/wire/field_count.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/struct.pb.h>
#include <gtest/gtest.h>

#include "fovea/v1/common.pb.h"
#include "fovea/v1/frame.pb.h"

namespace fovea {
namespace {

// In blocks of three bytes, as the network may cut a message anywhere.
std::optional<int64_t> FieldsIn(const std::string& bytes, const google::protobuf::Descriptor* type,
                                int64_t most = 1000) {
  google::protobuf::io::ArrayInputStream stream(bytes.data(), static_cast<int>(bytes.size()), /*block_size=*/3);
  return CountFields(stream, *type, most);
}

TEST(CountFields, CountsEveryWireTypeAtEveryDepth) {
  v1::Frame frame;
  frame.set_index(300);                                       // A varint.
  frame.set_time_seconds(0.5);                                // Eight bytes.
  frame.mutable_pixels()->set_data(std::string(99, '\x0B'));  // A message, and in it bytes that look like groups.
  const std::string unknown_float("\xFD\x7F\0\0\0\0", 6);
  EXPECT_EQ(FieldsIn(frame.SerializeAsString() + unknown_float, v1::Frame::descriptor()), 5);
}

TEST(CountFields, PackedIntegersCountByTheirBytesAndPackedFloatsDoNot) {
  v1::HumanGaze gaze;
  gaze.mutable_x()->Resize(80, 1);
  EXPECT_EQ(FieldsIn(gaze.SerializeAsString(), gaze.GetDescriptor()), 1);
  gaze.mutable_observer()->Resize(80, 1);
  EXPECT_EQ(FieldsIn(gaze.SerializeAsString(), gaze.GetDescriptor()), 2 + 80 / 8);
}

TEST(CountFields, StopsPastTheLimit) {
  google::protobuf::ListValue list;
  for (int i = 0; i < 100; ++i) list.add_values();
  EXPECT_EQ(FieldsIn(list.SerializeAsString(), list.GetDescriptor(), /*most=*/10), 11);
}

TEST(CountFields, RefusesWhatIsNoMessage) {
  for (const char* bytes :
       {"\x08", "\x08\x80", "\x09short", "\x0D--", "\x22\x09short", "\x0B", "\x0C", "\x0E", "\x0F"}) {
    EXPECT_EQ(FieldsIn(bytes, v1::Frame::descriptor()), std::nullopt) << testing::PrintToString(bytes);
  }
  google::protobuf::Value nested;
  google::protobuf::Value* inner = &nested;
  for (int depth = 0; depth < 60; ++depth) inner = inner->mutable_list_value()->add_values();
  EXPECT_EQ(FieldsIn(nested.SerializeAsString(), nested.GetDescriptor()), std::nullopt);
}

}  // namespace
}  // namespace fovea
