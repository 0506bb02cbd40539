// The database that replicas share.
#pragma once

#include <memory>
#include <string>

#include "src/store/database.h"

namespace fovea {

struct PostgresOptions {
  // As libpq takes it, such as postgresql://fovea@db/fovea, but without a password. Another machine is reached with
  // sslmode=verify-full unless this gives an sslmode.
  std::string url;
  // Optional. It is read for each new connection, so the password may change while fovea runs.
  std::string password_file;
  // How long the database may take to answer one statement. Connecting gets at least 2 s.
  double timeout_seconds = 5;

  // Touches no network. Its messages never quote the URL, which may hold a secret by mistake.
  absl::Status Validate() const;
};

// The schema `fovea` of that database, which the first addition makes. Any number of processes on any machines may
// share it. A database that is down, or does not answer in time, gives Unavailable.
std::unique_ptr<store::Database> PostgresDatabase(PostgresOptions options);

}  // namespace fovea
