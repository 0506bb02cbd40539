#include "client/cli/predict/json_line.h"

#include <bit>
#include <cmath>
#include <random>

#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include "fovea/v1/gaze_service.pb.h"

namespace fovea {
namespace {

// Sets about two thirds of the fields, at every depth.
void FillAtRandom(google::protobuf::Message& message, std::mt19937_64& random) {
  using Field = google::protobuf::FieldDescriptor;
  using In = google::protobuf::Reflection;
  const In& in = *message.GetReflection();
  const auto one_of = [&](const auto& values) { return values.at(random() % values.size()); };
  const auto real = [&](auto any) {
    using Real = decltype(any);
    const Real round = static_cast<Real>(random() % 100000) / 100;
    return one_of(std::array<Real, 9>{any, any, round, round, 0, -0.0, NAN, -INFINITY, 1e-40F});
  };
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const Field* const field = message.GetDescriptor()->field(i);
    const bool list = field->is_repeated();
    const auto put = [&](auto set, auto add, auto value) {
      list ? (in.*add)(&message, field, value) : (in.*set)(&message, field, value);
    };
    for (uint64_t count = random() % 3; count > 0; --count) {
      const uint64_t bits = random();
      const uint64_t whole = one_of(std::array{bits, bits % 2});
      switch (field->cpp_type()) {
        case Field::CPPTYPE_INT32:
          put(&In::SetInt32, &In::AddInt32, static_cast<int32_t>(whole));
          break;
        case Field::CPPTYPE_UINT32:
          put(&In::SetUInt32, &In::AddUInt32, static_cast<uint32_t>(whole));
          break;
        case Field::CPPTYPE_INT64:
          put(&In::SetInt64, &In::AddInt64, static_cast<int64_t>(whole));
          break;
        case Field::CPPTYPE_UINT64:
          put(&In::SetUInt64, &In::AddUInt64, whole);
          break;
        case Field::CPPTYPE_FLOAT:
          put(&In::SetFloat, &In::AddFloat, real(std::bit_cast<float>(static_cast<uint32_t>(bits))));
          break;
        case Field::CPPTYPE_DOUBLE:
          put(&In::SetDouble, &In::AddDouble, real(std::bit_cast<double>(bits)));
          break;
        case Field::CPPTYPE_BOOL:
          put(&In::SetBool, &In::AddBool, bits % 2 == 0);
          break;
        case Field::CPPTYPE_ENUM:
          put(&In::SetEnumValue, &In::AddEnumValue, static_cast<int>(bits % 9));
          break;
        case Field::CPPTYPE_STRING:
          put(&In::SetString, &In::AddString, one_of(std::array<std::string, 3>{"", "door", "\"\\{\n<é\u2028"}));
          break;
        case Field::CPPTYPE_MESSAGE:
          FillAtRandom(list ? *in.AddMessage(&message, field) : *in.MutableMessage(&message, field), random);
      }
    }
  }
}

TEST(JsonLine, GivesTheBytesOfProtobufsOwnPrinter) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    v1::Prediction prediction;
    if (round > 0) FillAtRandom(prediction, random);
    std::string expected;
    ASSERT_TRUE(google::protobuf::util::MessageToJsonString(prediction, &expected, options).ok());
    ASSERT_EQ(JsonLine(prediction), expected + '\n');
  }
}

}  // namespace
}  // namespace fovea
