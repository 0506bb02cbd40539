#pragma once

#include <memory>
#include <mutex>

#include <absl/status/statusor.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/security/credentials.h>

#include "fovea/client/connection.h"

namespace fovea {

// Makes the channels to one server, and adds the token to its calls, as a ClientAccess says. Thread-safe.
class Dialer {
 public:
  // InvalidArgument for files that cannot be used, and for a token that would cross a network in plain text.
  static absl::StatusOr<std::shared_ptr<Dialer>> To(std::string address, ClientAccess access);

  std::shared_ptr<grpc::Channel> Dial() const;
  void AddToken(grpc::ClientContext& call);

 private:
  absl::Status LoadTls();
  absl::Status LoadToken();

  std::string address_;
  ClientAccess access_;
  std::shared_ptr<grpc::ChannelCredentials> credentials_ = grpc::InsecureChannelCredentials();
  std::mutex mutex_;
  std::string token_;
};

}  // namespace fovea
