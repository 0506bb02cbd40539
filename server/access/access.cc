#include "server/access/access.h"

#include <unistd.h>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <grpc/grpc_security_constants.h>
#include <grpcpp/server_context.h>

#include "fovea/base/status.h"
#include "server/access/address.h"
#include "server/observing/log.h"

namespace fovea {
namespace {

absl::StatusOr<Caller> CertifiedCaller(const grpc::ServerContext& call) {
  const auto connection = call.auth_context();
  const auto pems =
      connection ? connection->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME) : std::vector<grpc::string_ref>();
  if (pems.empty()) {
    return absl::UnauthenticatedError("this server needs a client certificate; give --client-cert and --client-key");
  }
  return CallerOfCertificate({pems.front().data(), pems.front().size()});
}

absl::StatusOr<std::string_view> BearerTokenOf(const grpc::ServerContext& call) {
  constexpr absl::string_view kScheme = "Bearer ";
  const auto [first, last] = call.client_metadata().equal_range("authorization");
  const absl::string_view value =
      std::distance(first, last) == 1 ? absl::string_view(first->second.data(), first->second.size()) : "";
  if (!absl::StartsWithIgnoreCase(value, kScheme)) {
    return absl::UnauthenticatedError(
        "this server needs a token; give --token-file, or send one header `authorization: Bearer TOKEN`");
  }
  const absl::string_view token = absl::StripAsciiWhitespace(value.substr(kScheme.size()));
  return std::string_view(token.data(), token.size());
}

bool ReportReload(std::string_view what, const absl::Status& status) {
  if (status.ok()) {
    LogEvent(LogLevel::kInfo, fmt::format("reloaded the {}", what)).Write();
  } else {
    LogEvent(LogLevel::kError, fmt::format("kept the earlier {}: {}", what, Message(status))).Write();
  }
  return status.ok();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Access>> Access::Open(const AccessOptions& options) {
  if (options.certificate.empty() != options.key.empty()) {
    return InvalidArgument("TLS needs both --tls-cert and --tls-key");
  }
  if (options.certificate.empty() && !options.client_ca.empty()) {
    return InvalidArgument("--tls-client-ca needs --tls-cert and --tls-key");
  }
  auto access = std::make_unique<Access>(options);
  if (!options.certificate.empty()) FOVEA_RETURN_IF_ERROR(access->LoadTls());
  FOVEA_RETURN_IF_ERROR(access->LoadTokens());
  if (access->needs_token_ && access->tokens_.empty()) {
    return InvalidArgument("the --tokens file has no tokens, so nobody could call; add a line NAME ROLE TOKEN");
  }
  return access;
}

Access::Access(const AccessOptions& options)
    : needs_token_(!options.tokens.empty()),
      needs_certificate_(!options.client_ca.empty()),
      tls_files_(
          {{"--tls-cert", options.certificate}, {"--tls-key", options.key}, {"--tls-client-ca", options.client_ca}}),
      token_file_({WatchedFiles::File{"--tokens", options.tokens}}) {
  if (needs_token_) token_writes_.emplace(options.tokens);
}

std::shared_ptr<const TlsIdentity> Access::tls() const {
  const std::lock_guard lock(mutex_);
  return tls_;
}

absl::StatusOr<Caller> Access::Identify(const grpc::ServerContext& call) const {
  absl::StatusOr<Caller> certified = needs_certificate_ ? CertifiedCaller(call) : Caller();
  if (!certified.ok() || !needs_token_) return certified;
  FOVEA_ASSIGN_OR_RETURN(const std::string_view token, BearerTokenOf(call));
  const std::lock_guard lock(mutex_);
  if (std::optional<Caller> caller = tokens_.Find(token)) return *std::move(caller);
  return absl::UnauthenticatedError("this server does not know the token; ask its operator for one");
}

absl::Status Access::CheckMayChange(const Caller& caller, const std::string& peer) const {
  if (caller.role != CallerRole::kChange) {
    return absl::PermissionDeniedError("call with credentials that have the role `change`");
  }
  if (needs_token_ || needs_certificate_ || guarded_address_.empty() || !peer.starts_with("ipv"))
    return absl::OkStatus();
  const std::optional<uid_t> user = UserOfPeer(peer, guarded_address_);
  if (user == geteuid() || user == 0U) return absl::OkStatus();
  return absl::PermissionDeniedError(
      "call as the user who runs the server, or start it with --tokens and call with one that has the role `change`");
}

void Access::Reload() {
  if (tls_files_.Changed()) tls_ok_ = ReportReload("certificates", LoadTls());
  if (!needs_token_) return;
  const bool changed = token_file_.Changed();
  const bool was_open = token_writes_->writer_has_it_open();
  token_writes_->Poll();
  if (changed) tokens_ok_ = ReportReload("tokens", LoadTokens());
  if (was_open && !token_writes_->writer_has_it_open() && !tokens_ok_) token_file_.ReportAgain();
}

absl::Status Access::LoadTls() {
  FOVEA_ASSIGN_OR_RETURN(const std::vector<std::string> pems, tls_files_.contents());
  FOVEA_ASSIGN_OR_RETURN(TlsIdentity tls,
                         TlsIdentity::Check(pems[0], pems[1], needs_certificate_ ? &pems[2] : nullptr));
  const std::lock_guard lock(mutex_);
  tls_ = std::make_shared<const TlsIdentity>(std::move(tls));
  return absl::OkStatus();
}

absl::Status Access::LoadTokens() {
  FOVEA_ASSIGN_OR_RETURN(const std::vector<std::string> texts, token_file_.contents());
  // This is what `program > file` leaves while the program runs, or if it fails. It must not end every stream.
  if (needs_token_ && absl::StripAsciiWhitespace(texts[0]).empty()) {
    return InvalidArgument(
        "the --tokens file is empty, with no tokens; add a line NAME ROLE TOKEN. To revoke all on a running "
        "server, leave a comment in it");
  }
  FOVEA_ASSIGN_OR_RETURN(TokenTable tokens, TokenTable::Parse(texts[0]));
  FOVEA_RETURN_IF_ERROR(CheckFinished(texts[0], tokens));
  const std::lock_guard lock(mutex_);
  tokens_ = std::move(tokens);
  token_text_ = texts[0];
  ++tokens_version_;
  return absl::OkStatus();
}

// The first part of a file can look whole. So one that would revoke a token must show that it is finished.
absl::Status Access::CheckFinished(const std::string& text, const TokenTable& tokens) const {
  if (tokens.Includes(tokens_) || !token_writes_->written_in_place()) return absl::OkStatus();
  if (token_writes_->writer_has_it_open()) {
    return InvalidArgument("the --tokens file is still open for writing; close it, or rename a finished file over it");
  }
  // Some editors never end a file with a line break. Then only the start of an old line shows that it was cut.
  const bool cuts_old_line = token_text_.starts_with(text) && !absl::ascii_isspace(token_text_[text.size()]);
  if (text.ends_with('\n') || (!token_text_.ends_with('\n') && !cuts_old_line)) return absl::OkStatus();
  return InvalidArgument(
      "the --tokens file ends in the middle of a line; end it with a line break, or rename a finished file over it");
}

}  // namespace fovea
