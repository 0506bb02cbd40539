#pragma once

#include <chrono>

#include "src/store/postgres/postgres.h"

struct pg_conn;
struct pg_result;

namespace fovea::store {

// One session with PostgreSQL. No call waits longer than the options allow, but for the look-up of the host's name.
// Its errors name the remedy. For one thread at a time.
class PostgresConnection {
 public:
  static absl::StatusOr<std::unique_ptr<PostgresConnection>> Open(const PostgresOptions& options);
  ~PostgresConnection();

  absl::StatusOr<Rows> Query(std::string_view sql, Parameters parameters);

  // Several statements in one round trip.
  absl::Status RunScript(const std::string& statements);

  // Whether it is alive, and outside a transaction.
  bool idle() const;

  // Whether the other side has hung up, as against keeping silent.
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

}  // namespace fovea::store
