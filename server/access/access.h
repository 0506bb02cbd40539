#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "server/access/certificates.h"
#include "server/access/token_table.h"
#include "server/access/watched_files.h"
#include "server/options.h"

namespace grpc {
class ServerContext;
class ServerCredentials;
}  // namespace grpc

namespace fovea {

// Who may call, as the files of AccessOptions say now. Thread-safe, but only one thread may reload.
class Access {
 public:
  static absl::StatusOr<std::unique_ptr<Access>> Open(const AccessOptions& options);

  explicit Access(const AccessOptions& options);

  bool needs_certificate() const { return needs_certificate_; }

  // Null without TLS.
  std::shared_ptr<const TlsIdentity> tls() const;

  // Unauthenticated if a required certificate or token is missing. With both, the token gives the name and the role.
  absl::StatusOr<Caller> Identify(const grpc::ServerContext& call) const;

  // On a server without authentication, only its own user and root may change models through `address`, a
  // HOST:PORT of this machine. Before the first call.
  void KeepChangesToOwnUser(std::string address) { guarded_address_ = std::move(address); }

  // PermissionDenied, with the remedy, unless an identified caller has the role `change`. `peer` is as gRPC names it.
  absl::Status CheckMayChange(const Caller& caller, const std::string& peer) const;

  // Loads the files that have changed. Unusable ones are logged, and what was there before stays in force.
  void Reload();

  // Rises after the tokens have changed. What Identify() said holds while this stays what it was before that call.
  int64_t tokens_version() const { return tokens_version_; }

  bool files_ok() const { return tls_ok_ && tokens_ok_; }

 private:
  absl::Status LoadTls();
  absl::Status LoadTokens();
  absl::Status CheckFinished(const std::string& text, const TokenTable& tokens) const;

  const bool needs_token_;
  const bool needs_certificate_;
  std::string guarded_address_;
  WatchedFiles tls_files_;
  std::optional<WriteWatch> token_writes_;
  WatchedFiles token_file_;
  std::string token_text_;  // Of the tokens in force.
  std::atomic<bool> tls_ok_ = true;
  std::atomic<bool> tokens_ok_ = true;
  std::atomic<int64_t> tokens_version_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<const TlsIdentity> tls_;
  TokenTable tokens_;
};

// Plain text, or TLS with the certificates that `access` has when each connection is made. It must outlive the server.
std::shared_ptr<grpc::ServerCredentials> ListeningCredentials(const Access& access);

}  // namespace fovea
