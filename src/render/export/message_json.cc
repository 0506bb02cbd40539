#include "src/render/export/message_json.h"

#include <cmath>
#include <deque>
#include <functional>
#include <set>

#include <fmt/ranges.h>
#include <google/protobuf/descriptor.h>

#include "fovea/base/status.h"

namespace fovea {
namespace {

using ProtoField = google::protobuf::FieldDescriptor;
using ProtoMessage = google::protobuf::Message;

std::string OneValue(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// Checks the text without keeping it, and knows its place in it.
class JsonChecker : public Json::json_sax_t {
 public:
  const absl::Status& status() const { return status_; }

  bool null() override { return Value(); }
  bool boolean(bool) override { return Value(); }
  bool number_integer(number_integer_t) override { return Value(); }
  bool number_unsigned(number_unsigned_t) override { return Value(); }
  bool number_float(number_float_t, const string_t&) override { return Value(); }
  bool string(string_t&) override { return Value(); }
  bool binary(binary_t&) override { return Value(); }
  bool start_object(size_t) override { return Enter(); }
  bool start_array(size_t) override { return Enter(); }
  bool end_object() override { return Leave(); }
  bool end_array() override { return Leave(); }

  bool key(string_t& name) override {
    Level& level = levels_.back();
    const auto [known, is_new] = level.keys.insert(name);
    level.key = &*known;
    if (level.keys.size() > kMaxKeys) return Fail("this object has too many fields");
    return is_new || Fail("it is there twice; delete one");
  }

  bool parse_error(size_t, const std::string&, const Json::exception& error) override {
    const std::string_view what = error.what();
    status_ = InvalidArgument("it is not valid JSON: {:.300}", what.substr(what.find(' ') + 1));  // After its code.
    return false;
  }

 private:
  static constexpr size_t kMaxDepth = 16, kMaxKeys = 64;

  struct Level {
    std::set<std::string> keys;
    const std::string* key = nullptr;  // The latest. Null in a list.
    int values = 0;
  };

  bool Value() {
    if (!levels_.empty()) ++levels_.back().values;
    return true;
  }

  bool Enter() {
    Value();
    if (levels_.size() == kMaxDepth) return Fail("it is nested too deeply");
    levels_.emplace_back();
    return true;
  }

  bool Leave() {
    levels_.pop_back();
    return true;
  }

  bool Fail(std::string_view problem) {
    std::string place;
    for (const Level& level : levels_) {
      place += level.key == nullptr ? fmt::format("[{}]", level.values - 1)
                                    : fmt::format("{}{:.60}", place.empty() ? "" : ".", *level.key);
    }
    status_ = InvalidArgument("{}: {}", place, problem);
    return false;
  }

  std::deque<Level> levels_;
  absl::Status status_;
};

absl::Status WrongValue(const Json& value, const std::string& place, std::string_view wanted) {
  const std::string given = value.is_array() ? "a list" : value.is_object() ? "an object" : OneValue(value);
  return InvalidArgument("{}: it is {:.60}; give {}", place.empty() ? "the file" : place, given, wanted);
}

absl::Status ReadObject(const Json& json, const std::string& place, ProtoMessage& message);

absl::Status ReadEnum(const Json& value, const std::string& place, const ProtoField& field, ProtoMessage& message) {
  const google::protobuf::EnumDescriptor& type = *field.enum_type();
  if (const auto* found = value.is_string() ? type.FindValueByName(value.get<std::string>()) : nullptr) {
    message.GetReflection()->SetEnum(&message, &field, found);
    return absl::OkStatus();
  }
  std::vector<std::string_view> names;
  for (int i = 1; i < type.value_count(); ++i) names.emplace_back(type.value(i)->name());
  return WrongValue(value, place, fmt::format("one of \"{}\"", fmt::join(names, "\", \"")));
}

absl::Status ReadField(const Json& value, const std::string& place, const ProtoField& field, ProtoMessage& message) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  if (field.is_repeated()) {
    if (!value.is_array()) return WrongValue(value, place, "a list, in [ ]");
    for (size_t i = 0; i < value.size(); ++i) {
      FOVEA_RETURN_IF_ERROR(
          ReadObject(value[i], fmt::format("{}[{}]", place, i), *access.AddMessage(&message, &field)));
    }
    return absl::OkStatus();
  }
  const double number = value.is_number() ? value.get<double>() : NAN;
  switch (field.cpp_type()) {
    case ProtoField::CPPTYPE_MESSAGE:
      return ReadObject(value, place, *access.MutableMessage(&message, &field));
    case ProtoField::CPPTYPE_ENUM:
      return ReadEnum(value, place, field, message);
    case ProtoField::CPPTYPE_STRING:
      if (!value.is_string()) return WrongValue(value, place, "text, in quotes");
      access.SetString(&message, &field, value.get<std::string>());
      return absl::OkStatus();
    case ProtoField::CPPTYPE_INT32:
      if (number != std::trunc(number)) return WrongValue(value, place, "a whole number, without quotes");
      if (std::abs(number) > INT32_MAX) return WrongValue(value, place, "a smaller number");
      access.SetInt32(&message, &field, static_cast<int>(number));
      return absl::OkStatus();
    default:
      if (!value.is_number()) return WrongValue(value, place, "a number, without quotes");
      access.SetDouble(&message, &field, number);
      return absl::OkStatus();
  }
}

absl::Status ReadObject(const Json& json, const std::string& place, ProtoMessage& message) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  const auto names = [&] {
    std::vector<std::string_view> all;
    for (int i = 0; i < type.field_count(); ++i) all.emplace_back(type.field(i)->name());
    return fmt::to_string(fmt::join(all, ", "));
  };
  if (!json.is_object()) return WrongValue(json, place, "an object, in { }, with " + names());
  for (const auto& [key, value] : json.items()) {
    const std::string inner = fmt::format("{}{}{:.60}", place, place.empty() ? "" : ".", key);
    const ProtoField* field = type.FindFieldByName(key);
    if (field == nullptr) field = type.FindFieldByCamelcaseName(key);  // As Protobuf's printers write it.
    if (field == nullptr) return InvalidArgument("{}: there is no such field; those here are {}", inner, names());
    if (!value.is_null()) FOVEA_RETURN_IF_ERROR(ReadField(value, inner, *field, message));
  }
  return absl::OkStatus();
}

// Null if it is unset.
Json FieldToJson(const ProtoMessage& message, const ProtoField& field) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  if (field.is_repeated()) {
    Json list = Json::array();
    for (int i = 0; i < access.FieldSize(message, &field); ++i) {
      list.push_back(MessageToJson(access.GetRepeatedMessage(message, &field, i)));
    }
    return list;
  }
  switch (field.cpp_type()) {
    case ProtoField::CPPTYPE_MESSAGE:
      return access.HasField(message, &field) ? MessageToJson(access.GetMessage(message, &field)) : Json();
    case ProtoField::CPPTYPE_ENUM:
      return access.GetEnum(message, &field)->name();
    case ProtoField::CPPTYPE_STRING:
      return access.GetString(message, &field);
    case ProtoField::CPPTYPE_INT32:
      return access.GetInt32(message, &field);
    default:
      return access.GetDouble(message, &field);
  }
}

void AppendJson(const Json& json, const std::string& indent, std::string& text) {
  if (!json.is_structured() || json.empty()) {
    text += OneValue(json);
    return;
  }
  const bool spread = json.is_array() || std::any_of(json.begin(), json.end(), std::mem_fn(&Json::is_array));
  const std::string inner = indent + "  ";
  text += json.is_array() ? '[' : '{';
  for (auto part = json.begin(); part != json.end(); ++part) {
    if (part != json.begin()) text += spread ? "," : ", ";
    if (spread) text += inner;
    if (json.is_object()) text += OneValue(part.key()) + ": ";
    AppendJson(*part, inner, text);
  }
  if (spread) text += indent;
  text += json.is_array() ? ']' : '}';
}

}  // namespace

absl::StatusOr<Json> ParseJson(const std::string& text) {
  JsonChecker checker;
  if (!Json::sax_parse(text, &checker)) return checker.status();
  return Json::parse(text);
}

absl::Status MessageFromJson(const Json& json, ProtoMessage& message) { return ReadObject(json, "", message); }

Json MessageToJson(const ProtoMessage& message) {
  Json object = Json::object();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const ProtoField& field = *message.GetDescriptor()->field(i);
    if (Json value = FieldToJson(message, field); !value.is_null()) object[field.name()] = std::move(value);
  }
  return object;
}

std::string PrintJson(const Json& json) {
  std::string text;
  AppendJson(json, "\n", text);
  return text + '\n';
}

}  // namespace fovea
