#include "client/cpp/dialer.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <grpcpp/create_channel.h>

#include "fovea/base/limits.h"
#include "fovea/base/status.h"
#include "src/base/secret_file.h"

namespace fovea {
namespace {

// It judges by the name alone, since what a name resolves to can change.
bool NamesThisMachine(std::string_view address) {
  const bool numeric = address.find_first_not_of("0123456789.:") == std::string_view::npos;
  return (numeric && address.starts_with("127.")) ||
         std::ranges::any_of(std::array{"localhost:", "[::1]:", "unix:"},
                             [&](const char* start) { return address.starts_with(start); });
}

absl::StatusOr<std::string> ReadPem(const std::string& path, std::string_view option, std::string_view kind) {
  FOVEA_ASSIGN_OR_RETURN(std::string pem, ReadSecretFile(path, option));
  if (path.empty() || pem.find(fmt::format("{}-----", kind)) != std::string::npos) return pem;
  return InvalidArgument("the file that {} names holds no {} in PEM", option, absl::AsciiStrToLower(std::string(kind)));
}

}  // namespace

absl::StatusOr<std::shared_ptr<Dialer>> Dialer::To(std::string address, ClientAccess access) {
  if (access.certificate_file.empty() != access.key_file.empty()) {
    return InvalidArgument("a client certificate needs both ClientAccess::certificate_file and ClientAccess::key_file");
  }
  const bool tls = access.tls || !access.ca_file.empty() || !access.server_name.empty() || !access.key_file.empty();
  auto dialer = std::make_shared<Dialer>();
  dialer->address_ = std::move(address);
  dialer->access_ = std::move(access);
  if (tls) FOVEA_RETURN_IF_ERROR(dialer->LoadTls());
  FOVEA_RETURN_IF_ERROR(dialer->LoadToken());
  if (!tls && !dialer->token_.empty() && !dialer->access_.insecure && !NamesThisMachine(dialer->address_)) {
    return InvalidArgument(
        "the token would reach {} in plain text; give ClientAccess::tls or ClientAccess::ca_file, or "
        "ClientAccess::insecure on a network that you trust",
        dialer->address_);
  }
  return dialer;
}

std::shared_ptr<grpc::Channel> Dialer::Dial() const {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(static_cast<int>(256 * kMebibyte));
  // Pings find a server whose machine or network is gone.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Otherwise all connections to one address would share a socket.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);  // A restarted server is found at once.
  // Despite its name, how long connecting may take. By default a wrong address could mean 20 s of silence.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5000);
  if (!access_.server_name.empty()) arguments.SetSslTargetNameOverride(access_.server_name);
  // gRPC would take even this machine's calls, and their token in plain text, to the proxy that the environment names.
  if (NamesThisMachine(address_)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // A server may come back at another IP address. By default its name is looked up only every 30 s.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  return grpc::CreateCustomChannel(address_, credentials_, arguments);
}

void Dialer::AddToken(grpc::ClientContext& call) {
  const std::lock_guard lock(mutex_);
  // While the file is being replaced, or if it was a pipe, the last token is used.
  if (std::error_code ignored; std::filesystem::is_regular_file(access_.token_file, ignored)) LoadToken().IgnoreError();
  if (!token_.empty()) call.AddMetadata("authorization", "Bearer " + token_);
}

absl::Status Dialer::LoadTls() {
  grpc::SslCredentialsOptions tls;
  FOVEA_ASSIGN_OR_RETURN(tls.pem_root_certs, ReadPem(access_.ca_file, "ClientAccess::ca_file", "CERTIFICATE"));
  FOVEA_ASSIGN_OR_RETURN(tls.pem_cert_chain,
                         ReadPem(access_.certificate_file, "ClientAccess::certificate_file", "CERTIFICATE"));
  FOVEA_ASSIGN_OR_RETURN(tls.pem_private_key, ReadPem(access_.key_file, "ClientAccess::key_file", "PRIVATE KEY"));
  credentials_ = grpc::SslCredentials(tls);
  return absl::OkStatus();
}

absl::Status Dialer::LoadToken() {
  const bool from_file = !access_.token_file.empty();
  if (!from_file && access_.token.empty()) return absl::OkStatus();
  FOVEA_ASSIGN_OR_RETURN(const std::string text,
                         from_file ? ReadSecretFile(access_.token_file, "ClientAccess::token_file") : access_.token);
  const absl::string_view token = absl::StripAsciiWhitespace(absl::StripPrefix(text, "\xEF\xBB\xBF"));
  if (token.empty() || !std::ranges::all_of(token, absl::ascii_isgraph)) {
    return InvalidArgument("{} must hold one token and nothing else, not a line of the server's file of tokens",
                           from_file ? "the file that ClientAccess::token_file names" : "ClientAccess::token");
  }
  token_ = std::string(token);
  return absl::OkStatus();
}

}  // namespace fovea
