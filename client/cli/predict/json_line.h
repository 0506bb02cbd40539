#pragma once

#include <string>

#include <google/protobuf/message.h>

namespace fovea {

// The message in Protobuf's JSON and a line feed, with the proto field names, and with the fields that are zero: else
// frame 0 would have no index. It must hold no map and no well-known type.
//
// These are the very bytes of MessageToJsonString(), which describes every type afresh for each message and so takes a
// tenth of a small frame's time.
std::string JsonLine(const google::protobuf::Message& message);

}  // namespace fovea
