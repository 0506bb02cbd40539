#include <mutex>

#include "fovea/base/status.h"
#include "src/store/postgres/postgres_connection.h"
#include "src/store/sqlite/sqlite_file.h"

namespace fovea {
namespace store {
namespace {

using Session = std::unique_ptr<PostgresConnection>;

constexpr int64_t kSchemaFormat = 1;
constexpr int64_t kWritersLock = 0x666F7665;  // "fove"
constexpr std::chrono::seconds kLockTimeout(60);
constexpr size_t kMaxIdleSessions = 4;

// The tables of sqlite_file.cc. Names sort by their bytes, as they do there, whatever the database's locale.
constexpr const char* kSchemaTables = R"(
CREATE TABLE models (
  name TEXT COLLATE "C" PRIMARY KEY, kind TEXT NOT NULL, etag TEXT NOT NULL,
  version_count BIGINT NOT NULL, last_number BIGINT NOT NULL);
CREATE TABLE versions (
  name TEXT COLLATE "C", number BIGINT, record BYTEA NOT NULL, PRIMARY KEY (name, number));
CREATE TABLE chunks (
  name TEXT COLLATE "C", number BIGINT, start BIGINT, bytes BYTEA NOT NULL, PRIMARY KEY (name, number, start));
CREATE TABLE aliases (
  name TEXT COLLATE "C", alias TEXT COLLATE "C", number BIGINT NOT NULL, PRIMARY KEY (name, alias));
CREATE TABLE requests (
  id TEXT COLLATE "C" PRIMARY KEY, fingerprint TEXT NOT NULL, expires BIGINT NOT NULL, reply BYTEA NOT NULL);
CREATE INDEX requests_by_expiry ON requests (expires);
CREATE TABLE format (number BIGINT NOT NULL);
)";

// The server enforces timeouts too, so that a replica which freezes or vanishes leaves no lock and no work behind.
// Every setting is local to the transaction, which suits a connection pooler.
std::string BeginScript(Access access, double timeout_seconds) {
  const int milliseconds = std::max(2, static_cast<int>(1000 * timeout_seconds));
  const std::string settings = fmt::format(
      "SET LOCAL search_path = fovea; SET LOCAL statement_timeout = {}; "
      "SET LOCAL idle_in_transaction_session_timeout = {};",
      milliseconds, 2 * milliseconds);
  if (access == Access::kRead) return "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; " + settings;
  // Writers take an advisory lock, and each must see what the one before it committed while it waited.
  return fmt::format(
      "BEGIN ISOLATION LEVEL READ COMMITTED; {} SET LOCAL lock_timeout = {}; "
      "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'; "
      "SELECT pg_advisory_xact_lock({})",
      settings, milliseconds / 2, kWritersLock);
}

absl::Status CreateTables(PostgresConnection& session) {
  // IF NOT EXISTS would need the right to make schemas, which the owner of a ready-made one may lack.
  FOVEA_ASSIGN_OR_RETURN(const Rows schema, session.Query("SELECT 1 FROM pg_namespace WHERE nspname = 'fovea'", {}));
  return session.RunScript(fmt::format("{} {} INSERT INTO format VALUES ({})",
                                       schema.empty() ? "CREATE SCHEMA fovea;" : "", kSchemaTables, kSchemaFormat));
}

absl::Status CheckSchemaFormat(PostgresConnection& session) {
  FOVEA_ASSIGN_OR_RETURN(const Rows rows, session.Query("SELECT max(number) FROM fovea.format", {}));
  const int64_t format = rows.at(0)[0].number;
  if (format == kSchemaFormat) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition,
               "the schema `fovea` has format {}, and this fovea reads {}; it was left as it is; use a newer fovea, or "
               "choose another database",
               format, kSchemaFormat);
}

class SharedDatabase final : public Database {
 public:
  explicit SharedDatabase(PostgresOptions options) : options_(std::move(options)) {}

  absl::StatusOr<std::unique_ptr<Transaction>> Begin(Access access) override {
    FOVEA_ASSIGN_OR_RETURN(Session session, BeginWithRetries(access));
    auto transaction = std::make_unique<PooledTransaction>(*this, std::move(session));
    FOVEA_ASSIGN_OR_RETURN(
        const Rows tables,
        transaction->Query("SELECT 1 FROM pg_tables WHERE schemaname = 'fovea' AND tablename IN ('format', 'models')",
                           {}));
    if (tables.empty() && access != Access::kAdd) return BeginOnEmptyTables();
    FOVEA_RETURN_IF_ERROR(tables.empty() ? CreateTables(transaction->session())
                                         : CheckSchemaFormat(transaction->session()));
    return transaction;
  }

 private:
  // A transaction on a session that goes back to the pool after it.
  class PooledTransaction final : public Transaction {
   public:
    PooledTransaction(SharedDatabase& pool, Session session) : pool_(pool), session_(std::move(session)) {}
    ~PooledTransaction() override { pool_.Release(std::move(session_)); }

    PostgresConnection& session() { return *session_; }
    absl::StatusOr<Rows> Query(std::string_view sql, Parameters parameters) override {
      return session_->Query(sql, parameters);
    }
    absl::Status Commit() override { return session_->RunScript("COMMIT"); }

   private:
    SharedDatabase& pool_;
    Session session_;
  };

  // Waits for the writers' lock in short attempts, which tells a busy database from a hung one.
  absl::StatusOr<Session> BeginWithRetries(Access access) {
    const std::string script = BeginScript(access, options_.timeout_seconds);
    const auto deadline = std::chrono::steady_clock::now() + kLockTimeout;
    while (true) {
      Session session = TakeIdle();
      const bool reused = session != nullptr;
      if (!reused) {
        FOVEA_ASSIGN_OR_RETURN(session, PostgresConnection::Open(options_));
      }
      const absl::Status begun = session->RunScript(script);
      if (begun.ok()) return session;
      const bool stale = reused && session->closed();  // As after a restart of the database.
      Release(std::move(session));
      if (!stale && (!absl::IsAborted(begun) || std::chrono::steady_clock::now() > deadline)) return begun;
    }
  }

  Session TakeIdle() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return nullptr;
    Session session = std::move(idle_.back());
    idle_.pop_back();
    return session;
  }

  void Release(Session session) {
    session->RollBack();
    const std::lock_guard lock(mutex_);
    if (!session->idle()) {
      idle_.clear();  // What broke one has most likely broken all, and each would cost a timeout to find out.
    } else if (idle_.size() < kMaxIdleSessions) {
      idle_.push_back(std::move(session));
    }
  }

  const PostgresOptions options_;
  std::mutex mutex_;
  std::vector<Session> idle_;
};

}  // namespace
}  // namespace store

std::unique_ptr<store::Database> PostgresDatabase(PostgresOptions options) {
  return std::make_unique<store::SharedDatabase>(std::move(options));
}

}  // namespace fovea
