// The database file of a state folder: its format, and how it is created.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "src/store/sqlite/sqlite_connection.h"

namespace fovea::store {

absl::StatusOr<bool> StateFileExists(const std::filesystem::path& folder);

// Creates the folder and the file, for this user alone, unless another process has just done so. The file appears
// atomically, so an empty one is damaged.
absl::Status CreateStateFile(const std::filesystem::path& folder);

// Refuses a file of another program or another format before SQLite can change a byte of it.
absl::StatusOr<std::unique_ptr<SqliteConnection>> BeginOnStateFile(const std::filesystem::path& folder, bool writing);

// An empty in-memory database, for reading a folder that has no file yet.
absl::StatusOr<std::unique_ptr<SqliteConnection>> BeginOnEmptyTables();

// The name of the network file system that the path lies on, or would if it were made. Nothing for a local one.
std::optional<std::string> NetworkFileSystemOf(const std::filesystem::path& path);

}  // namespace fovea::store
