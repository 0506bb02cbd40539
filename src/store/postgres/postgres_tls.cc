#include <arpa/inet.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <libpq-fe.h>
#include <openssl/x509.h>

#include "src/store/postgres/postgres_connection.h"

namespace fovea::store {
namespace {

using LibpqSettings = std::map<std::string, std::string>;

LibpqSettings TakeSettings(PQconninfoOption* options) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> owner(options, PQconninfoFree);
  LibpqSettings settings;
  for (; options != nullptr && options->keyword != nullptr; ++options) {
    if (options->val != nullptr) settings[options->keyword] = options->val;
  }
  return settings;
}

// libpq merges in the service file and the environment only for a connection. This one fails at the check of its
// settings, before any look-up or socket.
LibpqSettings EffectiveSettings(const std::string& url) {
  const std::array<const char*, 3> keys = {"dbname", "sslmode", nullptr};
  const std::array<const char*, 3> values = {url.c_str(), "not a mode", nullptr};
  const std::unique_ptr<PGconn, void (*)(PGconn*)> unopened(
      PQconnectStartParams(keys.data(), values.data(), /*expand_dbname=*/1), PQfinish);
  return TakeSettings(PQconninfo(unopened.get()));
}

// By its spelling alone, since DNS cannot be trusted.
bool IsThisMachine(const std::string& host) {
  if (host.empty() || host.starts_with('/') || host.starts_with('@')) return true;  // A Unix socket.
  if (in_addr ipv4{}; inet_pton(AF_INET, host.c_str(), &ipv4) == 1) return ntohl(ipv4.s_addr) >> 24 == IN_LOOPBACKNET;
  if (in6_addr ipv6{}; inet_pton(AF_INET6, host.c_str(), &ipv6) == 1) return IN6_IS_ADDR_LOOPBACK(&ipv6);
  return absl::EqualsIgnoreCase(host, "localhost");
}

// Where libpq looks without sslrootcert.
bool HasUserCaFile() {
  const char* home = std::getenv("HOME");
  passwd entry{};
  passwd* user = nullptr;
  std::array<char, 4096> texts{};
  if (home == nullptr || *home == '\0') {
    getpwuid_r(geteuid(), &entry, texts.data(), texts.size(), &user);
    home = user == nullptr ? "" : user->pw_dir;
  }
  return access((std::string(home) + "/.postgresql/root.crt").c_str(), F_OK) == 0;
}

std::string SystemCaFile() {
  const char* const chosen = std::getenv(X509_get_default_cert_file_env());
  return chosen != nullptr && *chosen != '\0' ? chosen : X509_get_default_cert_file();
}

}  // namespace

PostgresTls TlsForPostgres(const std::string& url) {
  PostgresTls tls;
  LibpqSettings effective = EffectiveSettings(url);
  const std::string stated_mode = TakeSettings(PQconninfoParse(url.c_str(), nullptr))["sslmode"];
  const std::vector<std::string> hosts = absl::StrSplit(effective["host"] + "," + effective["hostaddr"], ',');
  const bool wants_system = effective["sslrootcert"] == "system";
  tls.imposed = stated_mode.empty() && !std::ranges::all_of(hosts, IsThisMachine);
  if (tls.imposed || (stated_mode.empty() && wants_system)) tls.sslmode = "verify-full";

  const bool verifies = tls.imposed || stated_mode == "verify-full";
  if (wants_system || (verifies && effective["sslrootcert"].empty() && !HasUserCaFile())) {
    tls.sslrootcert = SystemCaFile();
  }
  return tls;
}

}  // namespace fovea::store
