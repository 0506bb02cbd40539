#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "server/access/caller.h"

namespace fovea {

// What a server needs for TLS, as PEM text that is known to be usable.
struct TlsIdentity {
  // InvalidArgument unless all of it parses and the key belongs to the chain's first certificate.
  static absl::StatusOr<TlsIdentity> Check(std::string chain, std::string key, const std::string* client_ca);

  std::string chain;
  std::string key;
  std::string client_ca;  // Empty if callers need no certificate.
  std::time_t expiry = 0;
};

// The holder of a certificate that TLS has verified. Its name is the whole subject, and it has the role kChange if that
// includes O=fovea-change. Unauthenticated if the certificate has expired since.
absl::StatusOr<Caller> CallerOfCertificate(std::string_view pem);

}  // namespace fovea
