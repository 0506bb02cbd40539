#pragma once

#include <cstdlib>

#include "fovea/client/connection.h"
#include "server/flags.h"

namespace fovea {

// A secret is never a flag's value, since every user of a machine can list its command lines.
inline void AddClientAccessFlags(CLI::App& app, ClientAccess& access) {
  constexpr const char* kGroup = "With --server";
  const auto add_file = [&](const char* name, std::string& path, const char* description) {
    app.add_option(name, path, description)->type_name("FILE")->group(kGroup);
  };
  app.add_flag("--tls", access.tls, "Use TLS, and trust the system's authorities")->group(kGroup);
  add_file("--tls-ca", access.ca_file, "Use TLS, and trust these authorities");
  app.add_option("--tls-name", access.server_name, "The name in the server's certificate, if not its host")
      ->group(kGroup);
  add_file("--client-cert", access.certificate_file, "This client's certificate chain");
  add_file("--client-key", access.key_file, "Its private key");
  add_file("--token-file", access.token_file, "A file with this client's token; else FOVEA_TOKEN holds it");
  app.add_flag("--insecure", access.insecure, "Send the token to another machine without TLS")->group(kGroup);
  if (const char* token = std::getenv("FOVEA_TOKEN")) access.token = token;
}

}  // namespace fovea
