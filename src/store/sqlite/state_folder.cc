#include "src/store/sqlite/state_folder.h"

#include <atomic>
#include <cstdlib>

#include "fovea/base/status.h"
#include "src/store/sqlite/sqlite_file.h"

namespace fovea {
namespace store {
namespace {

// SQLite relies on locks and syncs that network file systems do not keep reliably, so a write there can damage the
// file.
absl::Status CheckIsLocal(const std::filesystem::path& folder) {
  const std::optional<std::string> system =
      folder.empty() ? std::nullopt : NetworkFileSystemOf(folder / kStateFileName);
  if (!system) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition,
               "the state folder {} is on a network file system ({}), where a write can damage it; choose "
               "another state folder, on a local disk, and copy {} there if you have one, or use PostgresOptions::url",
               folder.string(), *system, kStateFileName);
}

// Each transaction has a connection of its own. So threads share nothing, an idle process holds no file, and one that
// was restored from a backup is seen at once.
class SqliteDatabase final : public Database {
 public:
  explicit SqliteDatabase(std::filesystem::path folder) : folder_(std::move(folder)) {}

  absl::StatusOr<std::unique_ptr<Transaction>> Begin(Access access) override {
    FOVEA_ASSIGN_OR_RETURN(const bool exists, StateFileExists(folder_));
    if (!exists && access != Access::kAdd) return BeginOnEmptyTables();
    if (access != Access::kRead) FOVEA_RETURN_IF_ERROR(CheckIsLocal(folder_));
    if (!exists) FOVEA_RETURN_IF_ERROR(CreateStateFile(folder_));
    FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<SqliteConnection> connection,
                           BeginOnStateFile(folder_, /*writing=*/access != Access::kRead));
    // A write could spread damage elsewhere in the file. Reads go on, so that what is intact can be exported.
    if (access != Access::kRead && !integrity_checked_) {
      FOVEA_RETURN_IF_ERROR(connection->CheckIntegrity());
      integrity_checked_ = true;
    }
    return connection;
  }

 private:
  const std::filesystem::path folder_;
  std::atomic<bool> integrity_checked_ = false;
};

}  // namespace
}  // namespace store

std::filesystem::path DefaultStateFolder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::filesystem::path(value == nullptr ? "" : value);
  };
  if (auto state = variable("FOVEA_STATE"); !state.empty()) return state;
  // The XDG specification has relative paths ignored.
  if (const auto data = variable("XDG_DATA_HOME"); data.is_absolute()) return data / "fovea";
  if (const auto home = variable("HOME"); home.is_absolute()) return home / ".local/share/fovea";
  return {};
}

std::unique_ptr<store::Database> StateFolderDatabase(std::filesystem::path folder) {
  return std::make_unique<store::SqliteDatabase>(std::move(folder));
}

}  // namespace fovea
