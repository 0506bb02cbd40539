#pragma once

#include <string>

namespace fovea::store {

// What a connection needs on top of its URL. An empty value leaves libpq's own in force.
struct PostgresTls {
  std::string sslmode;
  std::string sslrootcert;
  bool imposed = false;  // The URL gave no sslmode, and names a database on another machine.
};

// A database on another machine gets verified TLS unless the URL itself gives an sslmode. Hosts count from wherever
// libpq takes them: the URL, a service file or the environment. Without authorities of the user's own, or with
// sslrootcert=system, the system's are trusted. Touches no network.
PostgresTls TlsForPostgres(const std::string& url);

}  // namespace fovea::store
