#include "src/program/system_authorities.h"

#include <unistd.h>

#include <cstdlib>
#include <initializer_list>

namespace fovea {

void FindSystemAuthorities() {
  const char* const chosen = std::getenv("SSL_CERT_FILE");
  if ((chosen != nullptr && *chosen != '\0') || access("/usr/lib/ssl/cert.pem", R_OK) == 0) return;
  // Those of Arch and Gentoo, of Fedora and Red Hat, and of SUSE.
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                           "/etc/ssl/ca-bundle.pem"}) {
    if (access(file, R_OK) != 0) continue;
    setenv("SSL_CERT_FILE", file, /*replace=*/1);
    return;
  }
}

}  // namespace fovea
