#include <csignal>
#include <random>

#include "fovea/client/models.h"
#include "tests/e2e/models_fixture.h"

namespace fovea {
namespace {

// The same count is the same request.
absl::StatusOr<v1::ModelVersion> ImportCounted(const Connection& connection, int count) {
  v1::ImportModelRequest::Open open;
  open.set_name("lab");
  open.mutable_guard()->set_request_id(std::to_string(count));
  std::string file = ExportOf(FusionVersion(fmt::format("members {{ model: 'pqft' weight: {} }}", count)));
  return ImportModel(connection, open, [&] { return std::exchange(file, {}); });
}

TEST_F(ModelsCommand, AKilledServerLosesNoVersionAndARetryAddsNone) {
  std::mt19937 random(1);
  int acknowledged = 0;
  const auto import_next = [&](const Connection& connection) {
    const absl::StatusOr<v1::ModelVersion> added = ImportCounted(connection, acknowledged + 1);
    if (added.ok()) {
      EXPECT_EQ(added->version(), ++acknowledged);
    }
    return added.status();
  };
  for (int round = 0; round < 15; ++round) {
    const ServerProcess server({"--state", state_});
    const Connection connection = Connection::To(server.address());
    ASSERT_OK(import_next(connection));
    const std::jthread killer([&server, delay = std::chrono::microseconds(random() % 30'000)] {
      std::this_thread::sleep_for(delay);
      server.Signal(SIGKILL);
    });
    while (import_next(connection).ok()) {
    }
  }
  const ServerProcess server({"--state", state_});
  const Connection connection = Connection::To(server.address());
  ASSERT_OK(import_next(connection));
  EXPECT_EQ(GetModel(connection, "lab")->model().version_count(), acknowledged);
  for (int count = 1; count <= acknowledged; ++count) {
    ASSERT_OK_AND_ASSIGN(const v1::GetModelResponse found, GetModel(connection, fmt::format("lab@{}", count)));
    EXPECT_THAT(found.settings(), HasSubstr(fmt::format("weight: {}\n", count)));
  }
}

}  // namespace
}  // namespace fovea
