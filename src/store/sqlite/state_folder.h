#pragma once

#include <filesystem>
#include <memory>

#include "src/store/database.h"

namespace fovea {

inline constexpr std::string_view kStateFileName = "models.sqlite";

// FOVEA_STATE, else fovea in the XDG data folder. Empty if the environment names neither that nor a home.
std::filesystem::path DefaultStateFolder();

// The SQLite database in a state folder. Nothing is touched before the first transaction, and only an addition makes
// the folder. Any number of processes on one machine may share it. A file that is damaged (DataLoss), newer or not
// fovea's (FailedPrecondition) is left as it is. On a network file system it can be read, but not changed.
std::unique_ptr<store::Database> StateFolderDatabase(std::filesystem::path folder);

}  // namespace fovea
