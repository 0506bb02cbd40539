#pragma once

#include <memory>
#include <string>

#include <google/protobuf/message.h>

#include "fovea/base/status.h"

namespace grpc {
class ByteBuffer;
class Channel;
class ClientContext;
}  // namespace grpc

namespace fovea {

class RetryPolicy;

// How a client verifies the server and authenticates itself. The default is plain text and no credentials.
struct ClientAccess {
  bool tls = false;         // Trusts the system's certificate authorities. The next four fields imply it.
  std::string ca_file;      // A PEM file of certificate authorities to trust instead.
  std::string server_name;  // What the server's certificate must name, if not the host of the address.
  std::string certificate_file;
  std::string key_file;

  std::string token_file;  // Read again for each call, so that it can be replaced.
  std::string token;       // Used if there is no file.
  bool insecure = false;   // Lets a token go to another machine without TLS.
};

// One call of any RPC. One thread may write while another reads. Destroying it cancels it.
class ClientCall {
 public:
  virtual ~ClientCall() = default;

  // Blocks under flow control. False once the call has ended; Read() then tells why.
  virtual bool Write(const google::protobuf::Message& request) = 0;
  // The same without a copy of the pixels, which must never change afterwards.
  virtual bool Write(const std::shared_ptr<const google::protobuf::Message>& request) = 0;
  virtual void CloseWriting() = 0;

  // True with a response, false once the call has ended with OK, or else the call's error.
  virtual absl::StatusOr<bool> Read(google::protobuf::Message& response) = 0;

  // As Read(), where a reply is expected: the end of the call is an error too.
  absl::Status ReadReply(google::protobuf::Message& reply);
  template <typename Response>
  absl::StatusOr<Response> ReadReply() {
    Response reply;
    FOVEA_RETURN_IF_ERROR(ReadReply(reply));
    return reply;
  }

  // From any thread. Wakes a blocked Write() or Read().
  virtual void Cancel() = 0;
};

// A connection to one server. Copies share it. Thread-safe.
class Connection {
 public:
  // HOST:PORT or unix:PATH. It connects when first used.
  static Connection To(const std::string& address);
  static absl::StatusOr<Connection> To(const std::string& address, const ClientAccess& access);

  // To a server in this process.
  static Connection Over(std::shared_ptr<grpc::Channel> channel);

  // The same, but on a socket of its own if it has an address.
  Connection WithOwnSocket() const;

  // For callers that use gRPC directly. The context carries the credentials, and CancelCalls() reaches it.
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  std::shared_ptr<grpc::ClientContext> NewContext() const;

  // Starts the RPC whose request has this type.
  std::unique_ptr<ClientCall> Start(const google::protobuf::Descriptor& request) const;

  // Makes the unary call that takes `request`: a message, or a shared pointer to one whose pixels are then not copied.
  template <typename Response>
  absl::StatusOr<Response> Call(const auto& request) const {
    Response response;
    FOVEA_RETURN_IF_ERROR(Call(request, response));
    return response;
  }

  // Cancels every call in progress.
  void CancelCalls() const;

  // The retry policy of streams and of the client's functions; see retry.h. Start() and Call() never retry.
  RetryPolicy& patience() const { return *retry_policy_; }

  // Whether it has an address, rather than a channel that it was given.
  bool has_address() const { return dialer_ != nullptr; }

  // Whether the last attempt to connect failed.
  bool FailsToConnect() const;

 private:
  Connection(std::shared_ptr<grpc::Channel> channel, std::string address);
  absl::Status Call(const google::protobuf::Message& request, google::protobuf::Message& response) const;
  absl::Status Call(const std::shared_ptr<const google::protobuf::Message>& request,
                    google::protobuf::Message& response) const;
  absl::Status Call(const google::protobuf::Descriptor& type, const grpc::ByteBuffer& request,
                    google::protobuf::Message& response) const;

  std::shared_ptr<class Dialer> dialer_;  // Null within a process.
  std::shared_ptr<grpc::Channel> channel_;
  std::string address_;
  std::shared_ptr<class OpenCalls> open_calls_;
  std::shared_ptr<RetryPolicy> retry_policy_;
};

}  // namespace fovea
