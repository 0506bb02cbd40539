#include "src/store/postgres/postgres.h"
#include "tests/store/fixture.h"
#include "tests/support/postgres_server.h"

namespace fovea {
namespace {

// One server for all of this program's tests, with a database for each folder.
std::unique_ptr<store::Database> PostgresFor(std::filesystem::path folder) {
  static const PostgresServer server;
  static std::map<std::filesystem::path, std::string> databases;
  const auto [entry, is_new] = databases.emplace(folder, fmt::format("test{}", databases.size()));
  // In a locale that sorts names otherwise than by their bytes.
  if (is_new) server.Sql("CREATE DATABASE " + entry->second + " TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE en");
  return PostgresDatabase(
      {.url = server.url(entry->second), .password_file = server.password_file(), .timeout_seconds = 60});
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(On, StoreTest,
                         testing::Values(Backend{"Sqlite", StateFolderDatabase, 10'000},
                                         Backend{"Postgres", PostgresFor, 500}),
                         [](const auto& backend) { return backend.param.name; });

}  // namespace fovea
