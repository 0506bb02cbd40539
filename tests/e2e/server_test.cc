#include <csignal>

#include <absl/strings/escaping.h>

#include "fovea/client/client.h"
#include "fovea/client/retry.h"
#include "tests/e2e/programs.h"

namespace fovea {
namespace {

TEST(ServerProgram, StopsCleanlyOnSigtermWithAStreamOpen) {
  ServerProcess server({"--grace-seconds", "0.1"});
  const Connection connection = Connection::To(server.address());
  connection.patience().set_seconds(0);
  ASSERT_OK_AND_ASSIGN(const auto stream, PredictStream::Open(connection, {}));
  server.Signal(SIGTERM);
  EXPECT_THAT(stream->Receive(), StatusIs(absl::StatusCode::kUnavailable, "stopping"));
  const Outcome outcome = server.Wait();
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
}

TEST(ServerProgram, TakesItsLimitsFromFlagsAndCountsWhatItRefuses) {
  const ServerProcess server({"--max-message-bytes", "100KiB", "--max-streams", "1"});
  const Connection connection = Connection::To(server.address());
  v1::Frame frame;
  frame.set_still(ReadFile(SamplePath("chelsea.png")));
  EXPECT_THAT(PredictImage(connection, frame), StatusIs(absl::StatusCode::kResourceExhausted, "102400"));
  ASSERT_TRUE(server.Shows("fovea_open_calls{rpc=\"GazeService/PredictImage\"} 0\n"));
  ASSERT_OK_AND_ASSIGN(const auto stream, PredictStream::Open(connection, {}));
  EXPECT_FALSE(PredictStream::Open(connection, {}).ok());
  EXPECT_TRUE(server.Shows("fovea_calls_total{code=\"RESOURCE_EXHAUSTED\",rpc=\"GazeService/Predict\"} 1\n"));
  for (const std::string& line : Lines(server.Metrics()))
    EXPECT_THAT(line, testing::ContainsRegex("^(# [A-Z]+ )?fovea_"));
}

TEST(ServerProgram, AnswersGrpcurl) {
  if (RunProgram({"sh", "-c", "command -v grpcurl"}).exit_code != 0) GTEST_SKIP() << "grpcurl is not installed";
  const ServerProcess server;
  const ScratchFolder folder;
  const auto call = [&](const std::string& method, const std::string& json) {
    WriteFile(folder / "request", json);
    return RunProgram({"grpcurl", "-plaintext", "-d", "@", server.address(), method}, folder / "request").out;
  };
  EXPECT_THAT(Lines(RunProgram({"grpcurl", "-plaintext", server.address(), "list"}).out),
              testing::IsSupersetOf({"fovea.v1.FrameService", "fovea.v1.GazeService", "fovea.v1.SaliencyService",
                                     "grpc.health.v1.Health"}));
  EXPECT_THAT(call("grpc.health.v1.Health/Check", "{}"), HasSubstr("\"SERVING\""));
  EXPECT_THAT(call("grpc.health.v1.Health/Check", R"({"service": "fovea.v1.GazeService"})"), HasSubstr("\"SERVING\""));

  const std::string still = absl::Base64Escape(ReadFile(SamplePath("chelsea.png")));
  v1::PredictImageResponse response;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(
                  call("fovea.v1.GazeService/PredictImage", R"({"frame": {"still": ")" + still + "\"}}"), &response)
                  .ok());
  Fovea({"predict", SamplePath("chelsea.png"), "--out", folder.path()});
  EXPECT_EQ(response.prediction().frame().width(), 451);
  EXPECT_EQ(response.prediction().gaze().x(), ReadPredictions(folder / "chelsea.jsonl").at(0).gaze().x());
}

}  // namespace
}  // namespace fovea
