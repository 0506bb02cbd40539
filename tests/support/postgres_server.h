#pragma once

#include <optional>

#include "tests/support/process.h"

namespace fovea {

// Debian's PostgreSQL with an empty cluster, on a free loopback port. It asks for a password. Throws if it cannot
// start.
class PostgresServer {
 public:
  static constexpr const char* kPassword = "open/sesame: 'x' @ 7";

  PostgresServer();
  ~PostgresServer();

  std::string url(const std::string& database = "postgres") const;
  std::string password_file() const { return folder_ / "password"; }

  // Runs a statement with psql, and returns its rows.
  std::string Sql(const std::string& statement) const;

  // Turns TLS on, with a new certificate for 127.0.0.1 and this name that is its own authority. Returns its file.
  std::string UseTls(const std::string& name);

  const std::string& port() const { return port_; }

  void Start();
  void Crash();  // Without a checkpoint, so that the next start has to recover.

  // A frozen server keeps its connections and takes new ones, but never answers.
  void Freeze();
  void Thaw();

 private:
  ScratchFolder folder_;
  std::string port_;
  std::optional<Process> process_;
  std::vector<pid_t> frozen_;
};

}  // namespace fovea
