#include "client/cli/predict/json_line.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <vector>

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>

namespace fovea {
namespace {

class JsonPrinter {
 public:
  using AnyMessage = google::protobuf::Message;
  using Field = google::protobuf::FieldDescriptor;

  std::string text;

  // Fields come as they are declared, but for single values that may be unset, which come last and by number.
  void Object(const AnyMessage& message) {
    const google::protobuf::Descriptor& type = *message.GetDescriptor();
    const google::protobuf::Reflection& reflection = *message.GetReflection();
    std::vector<const Field*> late;
    text += '{';
    for (int i = 0; i < type.field_count(); ++i) {
      const Field& field = *type.field(i);
      if (field.has_presence() && !reflection.HasField(message, &field)) continue;
      field.has_presence() && field.message_type() == nullptr ? late.push_back(&field) : Member(message, field);
    }
    std::ranges::sort(late, {}, &Field::number);
    for (const Field* field : late) Member(message, *field);
    text += '}';
  }

 private:
  static constexpr int kSingle = -1;

  void Member(const AnyMessage& message, const Field& field) {
    text.append(text.back() == '{' ? "\"" : ",\"").append(field.name()).append("\":");
    if (!field.is_repeated()) return Value(message, field, kSingle);
    text += '[';
    for (int i = 0; i < message.GetReflection()->FieldSize(message, &field); ++i) {
      if (i > 0) text += ',';
      Value(message, field, i);
    }
    text += ']';
  }

  void Value(const AnyMessage& message, const Field& field, int index) {
    using In = google::protobuf::Reflection;
    const auto get = [&](auto single, auto repeated) -> decltype(auto) {
      const In& in = *message.GetReflection();
      return index == kSingle ? (in.*single)(message, &field) : (in.*repeated)(message, &field, index);
    };
    switch (field.cpp_type()) {
      case Field::CPPTYPE_INT32:
        return Plain(std::to_string(get(&In::GetInt32, &In::GetRepeatedInt32)));
      case Field::CPPTYPE_UINT32:
        return Plain(std::to_string(get(&In::GetUInt32, &In::GetRepeatedUInt32)));
      case Field::CPPTYPE_INT64:
        return Quoted(std::to_string(get(&In::GetInt64, &In::GetRepeatedInt64)));
      case Field::CPPTYPE_UINT64:
        return Quoted(std::to_string(get(&In::GetUInt64, &In::GetRepeatedUInt64)));
      case Field::CPPTYPE_FLOAT:
        return Real(get(&In::GetFloat, &In::GetRepeatedFloat));
      case Field::CPPTYPE_DOUBLE:
        return Real(get(&In::GetDouble, &In::GetRepeatedDouble));
      case Field::CPPTYPE_BOOL:
        return Plain(get(&In::GetBool, &In::GetRepeatedBool) ? "true" : "false");
      case Field::CPPTYPE_ENUM: {
        const int number = get(&In::GetEnumValue, &In::GetRepeatedEnumValue);
        const google::protobuf::EnumValueDescriptor* const known = field.enum_type()->FindValueByNumber(number);
        return known != nullptr ? Quoted(known->name()) : Plain(std::to_string(number));
      }
      case Field::CPPTYPE_STRING: {
        const std::string value = get(&In::GetString, &In::GetRepeatedString);
        return field.type() == Field::TYPE_BYTES ? Escaped<google::protobuf::BytesValue>(value)
                                                 : Escaped<google::protobuf::StringValue>(value);
      }
      case Field::CPPTYPE_MESSAGE: {
        const In& in = *message.GetReflection();
        return Object(index == kSingle ? in.GetMessage(message, &field)
                                       : in.GetRepeatedMessage(message, &field, index));
      }
    }
  }

  void Plain(std::string_view value) { text += value; }
  void Quoted(std::string_view value) { text.append("\"").append(value).append("\""); }

  // With the digits that always survive if those give the number back, and else with all that it can need.
  template <typename Number>
  void Real(Number value) {
    if (!std::isfinite(value)) return Quoted(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
    std::array<char, 32> digits;
    const auto print = [&](int precision) {
      return std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, precision).ptr;
    };
    char* end = print(std::numeric_limits<Number>::digits10);
    Number back = 0;
    std::from_chars(digits.begin(), end, back);
    const bool tiny_float = std::is_same_v<Number, float> && std::fpclassify(value) == FP_SUBNORMAL;
    if (back != value || tiny_float) end = print(std::numeric_limits<Number>::max_digits10);
    text.append(digits.begin(), end);
  }

  template <typename Wrapper>
  void Escaped(const std::string& value) {
    Wrapper wrapper;
    wrapper.set_value(value);
    std::string escaped;
    const bool printed = !value.empty() && google::protobuf::util::MessageToJsonString(wrapper, &escaped).ok();
    text += printed ? escaped : "\"\"";
  }
};

}  // namespace

std::string JsonLine(const google::protobuf::Message& message) {
  JsonPrinter printer;
  printer.Object(message);
  return std::move(printer.text) + '\n';
}

}  // namespace fovea
