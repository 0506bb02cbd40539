// The one file of a state folder: its format, and how it comes to be.
#pragma once

#include <filesystem>

#include "src/store/sqlite/sqlite_connection.h"

namespace fovea::store {

absl::StatusOr<bool> StateFileExists(const std::filesystem::path& folder);

// Makes the folder and the file, for this user alone, unless another process has just done so. The file appears whole,
// so an empty one is a damaged one.
absl::Status CreateStateFile(const std::filesystem::path& folder);

// Refuses a file of another program or another format before SQLite can change a byte of it.
absl::StatusOr<std::unique_ptr<SqliteConnection>> BeginOnStateFile(const std::filesystem::path& folder, bool writing);

// Stands in for a file that does not exist.
absl::StatusOr<std::unique_ptr<SqliteConnection>> BeginOnEmptyTables();

}  // namespace fovea::store
