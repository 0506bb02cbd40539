#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "src/store/postgres/postgres.h"

struct pg_conn;
struct pg_result;

namespace fovea::store {

// One session with PostgreSQL. No call waits longer than the options allow, but for the DNS look-up. Its errors name
// the remedy. For one thread at a time.
class PostgresConnection {
 public:
  static absl::StatusOr<std::unique_ptr<PostgresConnection>> Open(const PostgresOptions& options);
  ~PostgresConnection();

  absl::StatusOr<Rows> Query(std::string_view sql, Parameters parameters);

  // Several statements in one round trip.
  absl::Status RunScript(const std::string& statements);

  // Whether it is alive, and outside a transaction.
  bool idle() const;

  // Whether the connection is closed, rather than just silent.
  bool closed() const;

  // Ends a transaction that is open, if the server still listens.
  void RollBack();

 private:
  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  PostgresConnection(pg_conn* handle, double timeout_seconds) : handle_(handle), timeout_(timeout_seconds) {}

  // The last result of what was sent, or its first error.
  absl::StatusOr<Result> Await(bool sent);
  absl::Status AwaitResult(std::chrono::steady_clock::time_point deadline);

  pg_conn* const handle_;
  const std::chrono::duration<double> timeout_;
};

absl::Status DatabaseUnavailable(std::string_view cause);

// The same for a remote database that could not be reached with verified TLS.
absl::Status RemoteDatabaseUnavailable(std::string_view cause);

// From an error's SQLSTATE and its text.
absl::Status DatabaseFailure(std::string_view state, std::string_view message);

// What a connection needs on top of its URL. An empty value leaves libpq's own in force.
struct PostgresTls {
  std::string sslmode;
  std::string sslrootcert;
  bool imposed = false;  // The URL gave no sslmode, and names a database on another machine.
};

// A database on another machine gets verified TLS unless the URL itself gives an sslmode. Hosts count from wherever
// libpq takes them: the URL, a service file or the environment. Without CA certificates of the user's own, or with
// sslrootcert=system, the system's are trusted. Touches no network.
PostgresTls TlsForPostgres(const std::string& url);

}  // namespace fovea::store
