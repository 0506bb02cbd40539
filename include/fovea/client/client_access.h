#pragma once

#include <string>

namespace fovea {

// How a client checks a server, and shows who it is. The default is plain text and no credentials.
struct ClientAccess {
  bool tls = false;         // With the system's authorities. Each of the next four turns TLS on too.
  std::string ca_file;      // PEM: the authorities to trust in their place.
  std::string server_name;  // What the server's certificate must name, if not the host of the address.
  std::string certificate_file;
  std::string key_file;

  std::string token_file;  // Read again for each call, so that it can be replaced.
  std::string token;       // Used if there is no file.
  bool insecure = false;   // Lets a token go to another machine without TLS.
};

}  // namespace fovea
