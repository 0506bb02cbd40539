#pragma once

#include <string>

#include <google/protobuf/descriptor.h>

namespace fovea {

// The RPC whose request has this type: each has one of its own. Throws for a message that is no request.
const google::protobuf::MethodDescriptor& RpcTaking(const google::protobuf::Descriptor& request);

// As gRPC names it: "/fovea.v1.GazeService/Predict".
std::string RpcPath(const google::protobuf::MethodDescriptor& method);

}  // namespace fovea
