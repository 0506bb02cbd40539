#include "src/store/sqlite/sqlite_connection.h"

#include <cerrno>
#include <system_error>
#include <thread>

#include <absl/strings/escaping.h>
#include <sqlite3.h>

#include "fovea/base/status.h"

namespace fovea::store {
namespace {

using Code = absl::StatusCode;

constexpr std::chrono::seconds kBusyTimeout(60);

// The values are not copied. SQLite takes a null pointer for NULL, and an empty view may hold one.
struct Binder {
  sqlite3_stmt* statement;
  int index;

  int operator()(int64_t number) const { return sqlite3_bind_int64(statement, index, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(), nullptr, SQLITE_UTF8);
  }
  int operator()(BlobValue blob) const {
    return sqlite3_bind_blob64(statement, index, blob.bytes.empty() ? "" : blob.bytes.data(), blob.bytes.size(),
                               nullptr);
  }
};

Row RowOf(sqlite3_stmt* statement) {
  Row row(sqlite3_column_count(statement));
  for (int i = 0; i < std::ssize(row); ++i) {
    if (sqlite3_column_type(statement, i) == SQLITE_INTEGER) {
      row[i].number = sqlite3_column_int64(statement, i);
    } else if (const void* bytes = sqlite3_column_blob(statement, i)) {
      row[i].bytes.assign(static_cast<const char*>(bytes), sqlite3_column_bytes(statement, i));
    }
  }
  return row;
}

}  // namespace

absl::StatusOr<std::unique_ptr<SqliteConnection>> SqliteConnection::Open(std::string path) {
  std::unique_ptr<SqliteConnection> connection(new SqliteConnection(std::move(path)));
  // Even a reader opens for writing: it may have to roll back a killed writer's journal. A protected file opens
  // read-only.
  const int code = sqlite3_open_v2(connection->path_.c_str(), &connection->handle_,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  if (code != SQLITE_OK) return connection->Failure(code);
  sqlite3_busy_handler(connection->handle_, WaitForLock, connection.get());
  return connection;
}

// Closing rolls an open transaction back.
SqliteConnection::~SqliteConnection() { sqlite3_close(handle_); }

// SQLite's own busy handler backs off to 100 ms, so that whoever has waited longest is least likely to get the lock.
// The limit is on the sum of all waits, since behind a stuck reader each statement of a large write would wait afresh.
int SqliteConnection::WaitForLock(void* connection, int /*attempts*/) {
  constexpr std::chrono::milliseconds kStep(2);
  auto& waited = static_cast<SqliteConnection*>(connection)->waited_;
  if (waited >= kBusyTimeout) return 0;
  std::this_thread::sleep_for(kStep);
  waited += kStep;
  return 1;
}

absl::StatusOr<Rows> SqliteConnection::Query(std::string_view sql, Parameters parameters) {
  sqlite3_stmt* statement = nullptr;
  int code = sqlite3_prepare_v2(handle_, sql.data(), static_cast<int>(sql.size()), &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> finalizer(statement, sqlite3_finalize);
  for (size_t i = 0; i < parameters.size() && code == SQLITE_OK; ++i) {
    // To SQLite "$2" is a name, and its index is the order of its first use.
    const int index = sqlite3_bind_parameter_index(statement, fmt::format("${}", i + 1).c_str());
    code = std::visit(Binder{statement, index}, parameters.begin()[i]);
  }
  if (code != SQLITE_OK) return Failure(code);
  Rows rows;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) rows.push_back(RowOf(statement));
  if (code != SQLITE_DONE) return Failure(code);
  return rows;
}

absl::Status SqliteConnection::RunScript(const std::string& statements) {
  const int code = sqlite3_exec(handle_, statements.c_str(), nullptr, nullptr, nullptr);
  return code == SQLITE_OK ? absl::OkStatus() : Failure(code);
}

// Through SQLite's descriptor: closing one of our own would drop the locks of all connections in this process.
absl::StatusOr<std::string> SqliteConnection::ReadHeader(int bytes) {
  sqlite3_file* file = nullptr;
  int code = sqlite3_file_control(handle_, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  std::string header(bytes, '\0');
  if (code == SQLITE_OK) code = file->pMethods->xRead(file, header.data(), bytes, 0);
  if (code != SQLITE_OK && code != SQLITE_IOERR_SHORT_READ) return Failure(code);
  return header;
}

absl::Status SqliteConnection::CheckIntegrity() {
  FOVEA_ASSIGN_OR_RETURN(const Rows rows, Query("PRAGMA integrity_check(1)", {}));
  return !rows.empty() && rows[0][0].bytes == "ok" ? absl::OkStatus() : Damaged("it fails SQLite's integrity check");
}

absl::Status SqliteConnection::Damaged(std::string_view how) const {
  return Error(Code::kDataLoss,
               "{} is damaged ({}) and was left as it is; restore it from a backup, or choose another state folder",
               path_, how);
}

absl::Status SqliteConnection::Failure(int code) const {
  int system_error = sqlite3_system_errno(handle_);
  // After a failed commit, only the file object still has the errno.
  if (system_error == 0 && code == SQLITE_IOERR)
    sqlite3_file_control(handle_, "main", SQLITE_FCNTL_LAST_ERRNO, &system_error);
  const std::string cause = system_error != 0 ? std::generic_category().message(system_error) : sqlite3_errstr(code);
  const bool no_room = system_error == ENOSPC || system_error == EDQUOT || system_error == EFBIG;
  if (code == SQLITE_FULL || no_room) {
    return ResourceExhausted("there is no room to write {} ({}); free some space and try again", path_, cause);
  }
  switch (code) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_CONSTRAINT:
    case SQLITE_ERROR:  // The statements are fixed, so it is the file's schema that does not fit them.
      return Damaged(absl::CHexEscape(sqlite3_errmsg(handle_)));
    case SQLITE_BUSY:
      return Error(Code::kAborted, "another program has kept {} locked for {} s; end it or try again", path_,
                   kBusyTimeout.count());
    case SQLITE_NOMEM:
      return ResourceExhausted("there is no memory to use {}; try again later", path_);
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
      return Error(Code::kFailedPrecondition,
                   "cannot use {} ({}); check its permissions and its folder's, or choose another state folder", path_,
                   cause);
    default:
      return Error(Code::kInternal, "cannot use {} ({}); check its disk", path_, cause);
  }
}

}  // namespace fovea::store
