#pragma once

#include <memory>

#include <grpcpp/security/server_credentials.h>

#include "server/access/access.h"

namespace fovea {

// Plain text, or TLS with the certificates that `access` has when each connection is made. It must outlive the server.
std::shared_ptr<grpc::ServerCredentials> ListeningCredentials(const Access& access);

}  // namespace fovea
