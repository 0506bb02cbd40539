// Protobuf's JSON form, for files that people edit. Protobuf's own parser tells neither the line of a mistake nor the
// remedy, and its printer spreads four numbers over six lines. Fields may be messages, lists of them, enums, strings,
// int32 and double.
#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>
#include <nlohmann/json.hpp>

namespace fovea {

using Json = nlohmann::ordered_json;

// Errors give the line. A key that an object has twice is one, since it is the trace of a careless paste.
absl::StatusOr<Json> ParseJson(const std::string& text);

// Errors start with the place, such as "segments[2].layout".
absl::Status MessageFromJson(const Json& json, google::protobuf::Message& message);

// With the names as in the .proto file, and with zeros.
Json MessageToJson(const google::protobuf::Message& message);

// Indented, with each object that holds no list on one line.
std::string PrintJson(const Json& json);

}  // namespace fovea
