#include <google/protobuf/struct.pb.h>

#include "tests/operation/byte_call.h"
#include "tests/operation/secured.h"

namespace fovea {
namespace {

TEST(Observing, MetricsFollowAnalysesAndTheVersionsInUse) {
  const ServerProcess server;
  v1::PredictRequest::Open open;
  open.mutable_options()->mutable_model()->set_name("pqft");
  open.mutable_options()->add_analyses(v1::ANALYSIS_FIXATIONS);
  ASSERT_OK_AND_ASSIGN(const auto stream, PredictStream::Open(Connection::To(server.address()), open));
  for (const v1::Frame& frame : {GrayFrame(8, 8), GrayFrame(8, 8), v1::Frame()}) {
    stream->Send(frame);
    ASSERT_OK(stream->Receive());
  }
  EXPECT_THAT(Lines(server.Metrics()),
              testing::IsSupersetOf({R"(fovea_analysis_frames_total{analysis="fixations",outcome="analysed"} 2)",
                                     R"(fovea_analysis_frames_total{analysis="fixations",outcome="bad"} 1)",
                                     R"(fovea_analysis_frames_total{analysis="map",outcome="analysed"} 0)",
                                     R"(fovea_model_calls{model="pqft@1"} 1)"}));
  stream->Cancel();
  EXPECT_TRUE(Eventually([&] { return server.Metrics().find("fovea_model_calls{") == std::string::npos; }));
}

TEST(Observing, EveryCodeOfEveryRpcStartsAtZero) {
  EXPECT_THAT(Lines(ServerProcess().Metrics()),
              testing::IsSupersetOf({R"(fovea_calls_total{code="DATA_LOSS",rpc="GazeService/Predict"} 0)",
                                     R"(fovea_calls_total{code="UNAUTHENTICATED",rpc="ModelService/GetModel"} 0)"}));
}

TEST(Observing, TheLogIsJsonWithTheClientsStreamIdWhateverTheClientSends) {
  const ServerProcess server;
  v1::PredictRequest request;
  const std::string name = "a\"}\n{\\é\x1b";
  request.mutable_open()->mutable_options()->mutable_model()->mutable_fusion()->add_members()->set_model(name);
  ByteCall call(Connection::To(server.address()), "/fovea.v1.GazeService/Predict");
  EXPECT_EQ(call.Finish({request.SerializeAsString()}).code(), Code::kNotFound);
  ASSERT_TRUE(Eventually([&] { return server.ErrSoFar().find("call ended") != std::string::npos; }));
  int found = 0;
  for (const std::string& line : Lines(server.ErrSoFar())) {
    google::protobuf::Struct entry;
    ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(line, &entry).ok()) << line;
    const auto text = [&](const char* key) { return (*entry.mutable_fields())[key].string_value(); };
    EXPECT_NE(text("time"), "");
    if (text("stream") != call.Trailer("fovea-stream-id")) continue;
    ++found;
    EXPECT_EQ(text("code"), "NOT_FOUND");
    EXPECT_THAT(text("error"), HasSubstr(name));
  }
  EXPECT_EQ(found, 1);
}

TEST(Environment, GivesEveryFlagOfTheServerAndLosesToTheCommandLine) {
  const Words flags = absl::StrSplit(RunProgram({FOVEA_BIN_DIR "/fovea-server", "--help-all"}).out, "\n  --");
  ASSERT_GT(flags.size(), 30);
  for (const std::string& flag : std::span(flags).subspan(1)) {
    if (flag.starts_with("version") || flag.starts_with("help-all")) continue;
    EXPECT_THAT(flag, HasSubstr("[$FOVEA_"));
  }
  const Process server({"env", "FOVEA_LISTEN=127.0.0.1:0", "FOVEA_THREADS=3", "FOVEA_LOG_FORMAT=json",
                        "FOVEA_MAX_TOTAL_BYTES=1GiB", FOVEA_BIN_DIR "/fovea-server", "--log-format", "text"});
  ASSERT_TRUE(Eventually([&] { return server.ErrSoFar().ends_with("\n"); }));
  EXPECT_THAT(server.ErrSoFar(), testing::ContainsRegex("info: listening on .* with 3 workers"));
}

Words LoadRow(const Outcome& outcome) { return absl::StrSplit(Lines(outcome.out).back(), ','); }

TEST(LoadCommand, AccountsForEveryFrameAsTheServerDoes) {
  const ServerProcess server;
  const Outcome outcome = RunProgram(Words{"env", "FOVEA_LOAD_CAMERAS=3"} +
                                     FoveaCommand({"load", "--server", server.address(), "--fps", "20", "--seconds",
                                                   "0.5", "--warm-up-seconds", "0", "--model", "center"}));
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const Words row = LoadRow(outcome);
  EXPECT_THAT(Words(row.begin(), row.begin() + 3), testing::ElementsAre("all", "3", "30"));
  EXPECT_EQ(std::stoi(row[3]) + std::stoi(row[4]) + std::stoi(row[5]), 30);
  EXPECT_THAT(Lines(server.Metrics()),
              testing::IsSupersetOf({"fovea_frames_total{rpc=\"GazeService/Predict\"} " + row[3],
                                     "fovea_frames_skipped_total{rpc=\"GazeService/Predict\"} " + row[4]}));
}

TEST(LoadCommand, CountsTheFramesOfRefusedCamerasAsFailed) {
  const ServerProcess server({"--max-streams", "1"});
  const Outcome outcome = Fovea({"load", SamplePath("chelsea.png"), "--server", server.address(), "--cameras", "3",
                                 "--fps", "10", "--seconds", "0.3", "--warm-up-seconds", "0"});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("--max-streams"));
  EXPECT_EQ(LoadRow(outcome).at(6), "6");
}

}  // namespace
}  // namespace fovea
