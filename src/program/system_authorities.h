// Debian's TLS libraries look for the system's certificate authorities where Debian keeps them. The wheel brings those
// libraries to other distributions.
#pragma once

namespace fovea {

// For main(), before any thread starts: names the system's file in SSL_CERT_FILE, unless that is set or not needed.
void FindSystemAuthorities();

}  // namespace fovea
