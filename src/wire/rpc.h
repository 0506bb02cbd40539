#pragma once

#include <stdexcept>
#include <string>

#include <google/protobuf/descriptor.h>

namespace fovea {

// The RPC whose request has this type: each has one of its own. Throws for a message that is no request.
inline const google::protobuf::MethodDescriptor& RpcTaking(const google::protobuf::Descriptor& request) {
  const google::protobuf::FileDescriptor& file = *request.file();
  for (int s = 0; s < file.service_count(); ++s) {
    for (int m = 0; m < file.service(s)->method_count(); ++m) {
      if (file.service(s)->method(m)->input_type() == &request) return *file.service(s)->method(m);
    }
  }
  throw std::logic_error("no RPC takes " + request.full_name());
}

// As gRPC names it: "/fovea.v1.GazeService/Predict".
inline std::string RpcPath(const google::protobuf::MethodDescriptor& method) {
  return "/" + method.service()->full_name() + "/" + method.name();
}

}  // namespace fovea
