#include "src/store/sqlite/sqlite_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <absl/cleanup/cleanup.h>

#include "fovea/base/status.h"
#include "src/store/sqlite/state_folder.h"

namespace fovea::store {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kApplicationId = 0x666F7665;  // "fove"
constexpr int64_t kFormat = 1;

// A model's row outlives its versions, so that last_number never starts again.
constexpr const char* kTables = R"(
CREATE TABLE models (
  name TEXT PRIMARY KEY, kind TEXT NOT NULL, etag TEXT NOT NULL,
  version_count INTEGER NOT NULL, last_number INTEGER NOT NULL);
CREATE TABLE versions (
  name TEXT NOT NULL, number INTEGER NOT NULL, record BLOB NOT NULL, PRIMARY KEY (name, number));
CREATE TABLE chunks (
  name TEXT NOT NULL, number INTEGER NOT NULL, start INTEGER NOT NULL, bytes BLOB NOT NULL,
  PRIMARY KEY (name, number, start));
CREATE TABLE aliases (
  name TEXT NOT NULL, alias TEXT NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (name, alias));
CREATE TABLE requests (
  id TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, expires INTEGER NOT NULL, reply BLOB NOT NULL);
CREATE INDEX requests_by_expiry ON requests (expires);
)";

// The rollback journal, not a write-ahead log: the state stays one file, and reading it needs no free space. Removing
// the journal is what commits, and only EXTRA syncs that. secure_delete would journal every deleted page.
constexpr const char* kSettings =
    "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = OFF; PRAGMA cell_size_check = ON;";

// Debian's SQLite takes a name that starts with "file:" for a URI.
std::string FileIn(const fs::path& folder) { return (folder.is_absolute() ? folder : "." / folder) / kStateFileName; }

absl::Status SystemError(std::string_view action, const fs::path& path) {
  const int error = errno;
  return Error(
      error == ENOSPC || error == EDQUOT ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kFailedPrecondition,
      "cannot {} {} ({}); choose another state folder", action, path.string(), std::generic_category().message(error));
}

// Makes what is missing of the path, and syncs each new entry.
absl::Status MakePrivateFolder(const fs::path& folder) {
  if (access(folder.c_str(), F_OK) == 0) return absl::OkStatus();
  const fs::path parent = folder.has_parent_path() ? folder.parent_path() : ".";
  if (parent != folder) FOVEA_RETURN_IF_ERROR(MakePrivateFolder(parent));
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) return SystemError("make", folder);
  if (const int descriptor = open(parent.c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0) {
    fsync(descriptor);
    close(descriptor);
  }
  return absl::OkStatus();
}

absl::Status WriteEmptyTables(const std::string& path) {
  const int descriptor = open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  if (descriptor < 0) return SystemError("make", path);
  close(descriptor);
  FOVEA_ASSIGN_OR_RETURN(const auto connection, SqliteConnection::Open(path));
  return connection->RunScript(fmt::format(
      "PRAGMA journal_mode = MEMORY; {} BEGIN; PRAGMA application_id = {}; PRAGMA user_version = {}; {} COMMIT",
      kSettings, kApplicationId, kFormat, kTables));
}

absl::Status CheckFormat(const SqliteConnection& connection, const std::string& path, int64_t format) {
  if (format == kFormat) return absl::OkStatus();
  if (format < kFormat) return connection.Damaged("it states no format");
  return Error(absl::StatusCode::kFailedPrecondition,
               "{} has format {}, and this fovea reads up to {}; it was left as it is; use a newer fovea, or choose "
               "another state folder",
               path, format, kFormat);
}

absl::Status CheckHeader(SqliteConnection& connection, const std::string& path) {
  constexpr int kUserVersionOffset = 60;
  constexpr int kApplicationIdOffset = 68;
  FOVEA_ASSIGN_OR_RETURN(const std::string header, connection.ReadHeader(kApplicationIdOffset + 4));
  const auto big_endian_at = [&](int offset) {
    int64_t number = 0;
    for (const char byte : header.substr(offset, 4)) number = number << 8 | static_cast<unsigned char>(byte);
    return number;
  };
  if (!header.starts_with("SQLite format 3")) return connection.Damaged("it is not a database");
  if (big_endian_at(kApplicationIdOffset) != kApplicationId) {
    return Error(absl::StatusCode::kFailedPrecondition,
                 "{} is another program's database and was left as it is; choose another state folder", path);
  }
  return CheckFormat(connection, path, big_endian_at(kUserVersionOffset));
}

}  // namespace

absl::StatusOr<bool> StateFileExists(const fs::path& folder) {
  if (folder.empty()) return false;
  // A dangling symbolic link, as to a disk that is not mounted, must not be replaced.
  if (struct stat status{}; lstat(FileIn(folder).c_str(), &status) == 0) return true;
  if (errno == ENOENT) return false;
  return SystemError("look into", folder);
}

absl::Status CreateStateFile(const fs::path& folder) {
  if (folder.empty()) {
    return absl::FailedPreconditionError(
        "HOME is not set, so there is no default state folder; name a state folder or set FOVEA_STATE");
  }
  FOVEA_RETURN_IF_ERROR(MakePrivateFolder(folder));
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return SystemError("open", folder);
  const absl::Cleanup unlock = [descriptor] { close(descriptor); };
  while (flock(descriptor, LOCK_EX) != 0) {
    if (errno != EINTR) return SystemError("lock", folder);
  }
  FOVEA_ASSIGN_OR_RETURN(const bool exists, StateFileExists(folder));
  if (exists) return absl::OkStatus();

  const std::string path = FileIn(folder);
  const std::string draft = path + ".new";
  const absl::Cleanup remove_draft = [&] { unlink(draft.c_str()); };
  unlink(draft.c_str());
  // The journal of a removed file would be played back into the new one. Backup tools may have switched it to WAL mode.
  for (const char* ending : {"-journal", "-wal", "-shm"}) unlink((path + ending).c_str());
  FOVEA_RETURN_IF_ERROR(WriteEmptyTables(draft));
  if (rename(draft.c_str(), path.c_str()) != 0 || fsync(descriptor) != 0) return SystemError("make", path);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<SqliteConnection>> BeginOnStateFile(const fs::path& folder, bool writing) {
  const std::string path = FileIn(folder);
  FOVEA_ASSIGN_OR_RETURN(auto connection, SqliteConnection::Open(path));
  FOVEA_RETURN_IF_ERROR(CheckHeader(*connection, path));
  // A read transaction that upgrades to a write fails at once if another writer is active; IMMEDIATE waits its turn.
  FOVEA_RETURN_IF_ERROR(connection->RunScript(fmt::format("{} BEGIN {}", kSettings, writing ? "IMMEDIATE" : "")));
  // A newer fovea may have upgraded the file while this one waited.
  FOVEA_ASSIGN_OR_RETURN(const Rows format, connection->Query("PRAGMA user_version", {}));
  FOVEA_RETURN_IF_ERROR(CheckFormat(*connection, path, format.at(0)[0].number));
  return connection;
}

absl::StatusOr<std::unique_ptr<SqliteConnection>> BeginOnEmptyTables() {
  FOVEA_ASSIGN_OR_RETURN(auto connection, SqliteConnection::Open(":memory:"));
  FOVEA_RETURN_IF_ERROR(connection->RunScript(fmt::format("BEGIN; {}", kTables)));
  return connection;
}

}  // namespace fovea::store
