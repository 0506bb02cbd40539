#include "fovea/client/retry.h"
#include "server/models/recent_models.h"
#include "src/store/sqlite/state_folder.h"
#include "tests/server/fixture.h"
#include "tests/server/import_fusion.h"
#include "tests/support/postgres_server.h"

namespace fovea {
namespace {

// A server with one worker, and a client that tries nothing twice.
struct Replica {
  explicit Replica(const PostgresServer& database)
      : server(Server::Start({.listen = "127.0.0.1:0", .database = {database.url(), database.password_file(), 600}})
                   .value()),
        connection(Connection::To(server->address())) {
    connection.patience().set_seconds(0);
  }

  // The version that answers a new stream's frame, or the error.
  std::string Serves(const std::string& model) const {
    v1::PredictImageRequest request;
    request.mutable_options()->mutable_model()->set_name(model);
    *request.mutable_frame() = FrameOf(cv::Mat1b(32, 32, 9));
    const auto response = connection.Call<v1::PredictImageResponse>(request);
    return response.ok() ? response->models(0) : response.status().ToString();
  }

  std::unique_ptr<Server> server;
  Connection connection;
};

TEST(Replicas, ShareModelsAndGoOnWithoutTheDatabase) {
  PostgresServer database;
  const Replica one(database);
  const Replica two(database);
  ASSERT_OK(AddLabVersion(one.connection, "pqft", "first"));
  EXPECT_EQ(AddLabVersion(two.connection, "pqft", "first")->version(), 1);
  EXPECT_EQ(two.Serves("lab"), "lab@1");
  ASSERT_OK(AddLabVersion(two.connection, "center"));
  EXPECT_EQ(one.Serves("lab"), "lab@2");
  ASSERT_OK(SetAlias(two.connection, "lab", 1, "default"));
  EXPECT_EQ(one.Serves("lab"), "lab@1");

  database.Crash();
  EXPECT_EQ(one.Serves("lab"), "lab@1");
  EXPECT_EQ(two.Serves("lab@1"), "lab@1");
  EXPECT_EQ(two.Serves("gbvs"), "gbvs@1");
  EXPECT_THAT(two.Serves("lab@2"), testing::StartsWith("UNAVAILABLE: the database is unavailable"));
  EXPECT_THAT(AddLabVersion(one.connection, "gbvs", "third"), StatusIs(Code::kUnavailable, "the database is"));

  database.Start();
  one.connection.patience().set_seconds(60);
  EXPECT_OK(SetAlias(one.connection, "lab", 2, "stable"));
  EXPECT_EQ(AddLabVersion(one.connection, "gbvs", "third")->version(), 3);
}

TEST(Replicas, AHungDatabaseDoesNotHoldTheOnlyWorker) {
  PostgresServer database;
  const Replica replica(database);
  ASSERT_OK(AddLabVersion(replica.connection, "pqft"));
  database.Freeze();
  const std::jthread writer([&] { EXPECT_OK(SetAlias(replica.connection, "lab", 1, "stable")); });
  EXPECT_TRUE(Eventually([&] {
    const std::string unpacked = R"(fovea_stage_seconds_count{rpc="ModelService/SetAlias",stage="queue"} 1)";
    return replica.server->MetricsText().find(unpacked) != std::string::npos;
  }));
  EXPECT_EQ(replica.Serves("gbvs"), "gbvs@1");
  database.Thaw();
}

class AbsentDatabase : public store::Database {
  absl::StatusOr<std::unique_ptr<store::Transaction>> Begin(store::Access) override {
    return absl::UnavailableError("away");
  }
};

TEST(RecentModels, FollowChangesAndKeepToTheirRoom) {
  const ScratchFolder folder;
  Store store(StateFolderDatabase(folder.path()));
  const Store absent(std::make_unique<AbsentDatabase>());
  RecentModels recent(/*max_bytes=*/10);
  const auto load = [&](const Store& from, std::string_view reference) {
    const absl::StatusOr<LoadedVersion> loaded = recent.Load(from, *ModelReference::Parse(reference));
    return loaded.ok() ? loaded->payload : "none";
  };
  ASSERT_OK(store.Add({"lab", {"toy"}, "one"}));
  EXPECT_EQ(load(store, "lab"), "one");
  ASSERT_OK(store.Add({"lab", {"toy"}, "two"}));
  ASSERT_OK(store.DeleteVersion({"lab", 1}));
  recent.Refresh(absent);
  EXPECT_EQ(load(absent, "lab@1"), "one");
  recent.Refresh(store);
  EXPECT_EQ(load(absent, "lab@1"), "none");
  EXPECT_EQ(load(absent, "lab"), "two");

  ASSERT_OK(store.Add({"other", {"toy"}, "eight by"}));
  EXPECT_EQ(load(store, "other"), "eight by");
  EXPECT_EQ(load(absent, "other@1"), "eight by");
  EXPECT_EQ(load(absent, "lab"), "none");
}

}  // namespace
}  // namespace fovea
