#include <csignal>

#include "tests/operation/byte_call.h"
#include "tests/operation/secured.h"
#include "tests/support/postgres_server.h"

namespace fovea {
namespace {

// Every wait for the database would last an hour.
TEST(HungDatabase, HoldsUpNeitherACameraNorACancelNorTheExit) {
  PostgresServer database;
  ServerProcess server({"--database", database.url(), "--database-password-file", database.password_file(),
                        "--database-timeout-seconds", "3600", "--threads", "1", "--grace-seconds", "0"});
  const Connection connection = Connection::To(server.address());
  ASSERT_OK(connection.Call<v1::ListModelsResponse>(v1::ListModelsRequest()));
  database.Freeze();
  std::vector<std::unique_ptr<ClientCall>> waiting;
  for (int i = 0; i < 60; ++i) {
    waiting.emplace_back(connection.Start(*v1::ListModelsRequest::descriptor()))->Write(v1::ListModelsRequest());
  }
  ASSERT_TRUE(server.Shows(R"(fovea_stage_seconds_count{rpc="ModelService/ListModels",stage="queue"} 61)"));
  EXPECT_OK(PredictImage(connection, GrayFrame(8, 8)));

  for (const std::unique_ptr<ClientCall>& call : waiting) call->Cancel();
  // The one before the hang, and all but the four that are connecting.
  EXPECT_TRUE(Eventually([&] {
    std::smatch count;
    const std::string metrics = server.Metrics();
    return std::regex_search(metrics, count,
                             std::regex(R"(count\{rpc="ModelService/ListModels",stage="unpack"\} (\d+))")) &&
           std::stoi(count[1]) >= 57;
  }));
  server.Signal(SIGTERM);
  EXPECT_EQ(server.Wait().exit_code, 0);
}

}  // namespace
}  // namespace fovea
