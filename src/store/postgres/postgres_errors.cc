#include <algorithm>

#include "fovea/base/status.h"
#include "src/store/postgres/postgres_connection.h"

namespace fovea::store {

absl::Status DatabaseUnavailable(std::string_view cause) {
  return Error(absl::StatusCode::kUnavailable,
               "the database is unavailable ({}); try again when it is back, and a write with the same request id",
               cause.substr(0, cause.find('\n')));
}

absl::Status RemoteDatabaseUnavailable(std::string_view cause) {
  return Error(
      absl::StatusCode::kUnavailable,
      "{}. A database on another machine must show a certificate for its host name; if that is the trouble, "
      "add sslrootcert=FILE to PostgresOptions::url for its authority, or sslmode=disable on a network that you trust",
      Message(DatabaseUnavailable(cause)));
}

absl::Status DatabaseFailure(std::string_view state, std::string_view message) {
  const auto is = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return state.starts_with(start); });
  };
  // A lost connection, a shutdown or a timeout, too many sessions, and a standby during a failover.
  if (is({"08", "57", "25P03", "53300", "25006"})) return DatabaseUnavailable(message);
  if (is({"53"})) return ResourceExhausted("the database has no room ({}); free some and try again", message);
  if (is({"40", "55P03"})) {
    return Error(absl::StatusCode::kAborted, "another program keeps the database locked ({}); end it or try again",
                 message);
  }
  if (is({"42501"})) {
    return Error(absl::StatusCode::kFailedPrecondition,
                 "the database refuses its user ({}); let that user own the database, or its schema `fovea`", message);
  }
  // The statements are fixed, so it is the tables that do not fit them.
  if (is({"23", "42", "XX"})) {
    return Error(absl::StatusCode::kDataLoss,
                 "the schema `fovea` is damaged or another program's ({}) and was left as it is; restore it from a "
                 "backup, or choose another database",
                 message);
  }
  return Error(absl::StatusCode::kInternal, "the database failed ({}); see its log", message);
}

}  // namespace fovea::store
