// All that a Store needs from a database. Its statements keep to the SQL that SQLite and PostgreSQL share.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <absl/status/statusor.h>

namespace fovea::store {

struct BlobValue {
  std::string_view bytes;
};
using Parameters = std::initializer_list<std::variant<int64_t, std::string_view, BlobValue>>;

// A value of a result, in the field that suits its column.
struct Cell {
  int64_t number = 0;
  std::string bytes;
};
using Row = std::vector<Cell>;
using Rows = std::vector<Row>;

// Has snapshot isolation. Destroying it rolls back what was not committed. For one thread.
class Transaction {
 public:
  virtual ~Transaction() = default;

  // One statement, with its parameters written $1, $2 and so on. After an error the transaction must be dropped.
  virtual absl::StatusOr<Rows> Query(std::string_view sql, Parameters parameters) = 0;
  absl::Status Run(std::string_view sql, Parameters parameters) { return Query(sql, parameters).status(); }

  // Once it returns OK, the changes survive a crash and a loss of power.
  virtual absl::Status Commit() = 0;
};

enum class Access {
  kRead,    // A database that does not exist yet reads as empty, and is not created.
  kChange,  // The same, and excludes all other writers, in any process.
  kAdd,     // As kChange, but creates the database.
};

// Holds the tables of src/store/sqlite/sqlite_file.cc. Thread-safe.
class Database {
 public:
  virtual ~Database() = default;

  virtual absl::StatusOr<std::unique_ptr<Transaction>> Begin(Access access) = 0;
};

}  // namespace fovea::store
