#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>

#include "server/access/access.h"

namespace fovea {
namespace {

// gRPC's own file watcher would load a key that does not fit its certificate, and fail every handshake from then on.
class ReloadingTls final : public grpc::ServerCredentials {
 public:
  explicit ReloadingTls(const Access& access) : access_(access) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>& /*unused*/) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    // A connection with no certificate is let in for the sake of health checks. Its other calls are refused.
    const auto request = access_.needs_certificate() ? GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY
                                                     : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE;
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(request, Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  // gRPC asks before each handshake, one at a time.
  static grpc_ssl_certificate_config_reload_status Fetch(void* data, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<ReloadingTls*>(data);
    const std::shared_ptr<const TlsIdentity> tls = self.access_.tls();
    if (std::exchange(self.fetched_, tls) == tls) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair{tls->key.c_str(), tls->chain.c_str()};
    // It insists on authorities even where it asks no client for a certificate, and so never consults them.
    const std::string& authorities = self.access_.needs_certificate() ? tls->client_ca : tls->chain;
    *config = grpc_ssl_server_certificate_config_create(authorities.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const Access& access_;
  std::shared_ptr<const TlsIdentity> fetched_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> ListeningCredentials(const Access& access) {
  return access.tls() ? std::make_shared<ReloadingTls>(access) : grpc::InsecureServerCredentials();
}

}  // namespace fovea
