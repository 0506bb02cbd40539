#pragma once

#include <chrono>

#include "src/store/database.h"

struct sqlite3;

namespace fovea::store {

// One connection, for one transaction. Its errors name the file and the remedy.
class SqliteConnection final : public Transaction {
 public:
  // The file must exist, and nothing is read from it yet. ":memory:" is a database of the connection's own.
  static absl::StatusOr<std::unique_ptr<SqliteConnection>> Open(std::string path);
  ~SqliteConnection() override;

  absl::StatusOr<Rows> Query(std::string_view sql, Parameters parameters) override;
  absl::Status Commit() override { return RunScript("COMMIT"); }

  absl::Status RunScript(const std::string& statements);

  // The first bytes of the file as they are, before any lock or recovery. Zeros stand for what a short file lacks.
  absl::StatusOr<std::string> ReadHeader(int bytes);

  // Walks every table and index.
  absl::Status CheckIntegrity();

  absl::Status Damaged(std::string_view how) const;

 private:
  explicit SqliteConnection(std::string path) : path_(std::move(path)) {}
  static int WaitForLock(void* connection, int attempts);
  absl::Status Failure(int code) const;

  const std::string path_;
  sqlite3* handle_ = nullptr;
  std::chrono::milliseconds waited_{0};
};

}  // namespace fovea::store
