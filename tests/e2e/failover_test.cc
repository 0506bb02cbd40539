#include <csignal>

#include "fovea/client/client.h"
#include "tests/e2e/programs.h"
#include "tests/support/exports.h"
#include "tests/support/loopback_socket.h"
#include "tests/support/postgres_server.h"

namespace fovea {
namespace {

// The real programs on a real database. scripts/check-long adds a second replica and a balancer.
class Failover : public testing::Test {
 protected:
  Failover() {
    StartServer();
    WriteFile(scratch_ / "model", ExportOf(FusionOfOne("pqft")));
    EXPECT_EQ(Fovea(Import()).out, "lab@1\n");
  }

  void StartServer() {
    server_.emplace(Words{FOVEA_BIN_DIR "/fovea-server", "--listen", address_, "--threads", "1", "--grace-seconds", "0",
                          "--database", database_.url(), "--database-password-file", database_.password_file()});
    EXPECT_TRUE(Eventually([this] { return server_->ErrSoFar().find("listening on") != std::string::npos; }));
  }

  Words Import() const { return {"models", "import", scratch_ / "model", "--name", "lab", "--server", address_}; }

  const ScratchFolder scratch_;
  PostgresServer database_;
  const std::string address_ = LoopbackSocket(SOCK_STREAM).address();
  std::optional<Process> server_;
};

// The bytes that a process has written to files so far.
int64_t BytesWrittenBy(const Process& process) {
  const std::string io = ReadFile(fmt::format("/proc/{}/io", process.id()));
  return std::stoll(io.substr(io.find("wchar:") + 6));
}

TEST_F(Failover, AFileLosesNoFrameToAKillOrARestart) {
  const Words predict = {"predict",    SamplePath("cockatoo.mp4"),
                         "--model",    "lab",
                         "--analyses", "map",
                         "--write",    "jsonl,maps",
                         "--threads",  "1",
                         "--server",   address_,
                         "--out"};
  ASSERT_EQ(Fovea(predict + Words{scratch_ / "calm"}).exit_code, 0);
  const std::string expected = ReadFile(scratch_ / "calm/cockatoo.maps.npy");

  Process client(FoveaCommand(predict + Words{scratch_ / "rough"}));
  for (const int signal : {SIGKILL, SIGTERM}) {
    const int64_t enough = BytesWrittenBy(client) + std::ssize(expected) / 10;
    ASSERT_TRUE(Eventually([&] { return BytesWrittenBy(client) > enough; }));
    server_->Signal(signal);
    EXPECT_THAT(server_->Wait().err, testing::Not(HasSubstr("sesame")));
    StartServer();
  }
  const Outcome outcome = client.Wait();
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("trying again"));
  EXPECT_TRUE(ReadFile(scratch_ / "rough/cockatoo.maps.npy") == expected);
  const std::vector<v1::Prediction> answers = ReadPredictions(scratch_ / "rough/cockatoo.jsonl");
  ASSERT_EQ(answers.size(), 280);
  for (uint32_t i = 0; i < answers.size(); ++i) EXPECT_EQ(answers[i].frame().index(), i);
}

TEST_F(Failover, AnImportWaitsOutARestartOfTheDatabaseAndIsStoredOnce) {
  database_.Crash();
  const Outcome refused = Fovea(Import() + Words{"--retry-seconds", "0"});
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.err, HasSubstr("the database is unavailable"));

  Process client(FoveaCommand(Import() + Words{"--retry-seconds", "200"}));
  ASSERT_TRUE(Eventually([&] { return client.ErrSoFar().find("trying again") != std::string::npos; }));
  database_.Start();
  EXPECT_EQ(client.Wait().out, "lab@2\n");
  EXPECT_EQ(database_.Sql("SELECT count(*) FROM fovea.versions"), "2\n");
}

TEST(Draining, TheProbeFailsWhileAnOpenStreamGoesOn) {
  ServerProcess server({"--grace-seconds", "200"});
  std::smatch metrics;
  const std::string log = server.ErrSoFar();
  ASSERT_TRUE(std::regex_search(log, metrics, std::regex("http://([0-9.:]+)")));
  const Words probe = {FOVEA_BIN_DIR "/fovea-server", "--probe", "--metrics-listen", metrics.str(1)};
  EXPECT_EQ(RunProgram(probe).exit_code, 0);

  ASSERT_OK_AND_ASSIGN(const auto stream, PredictStream::Open(Connection::To(server.address()), {}));
  server.Signal(SIGTERM);
  EXPECT_TRUE(Eventually([&] { return RunProgram(probe).err.find("it is stopping") != std::string::npos; }));
  stream->Send({Picture::FromMat(cv::Mat1b(32, 32, 9))}, 0);
  EXPECT_TRUE(stream->Receive().value_or(std::nullopt).has_value());
  stream->CloseSending();
  EXPECT_OK(stream->Receive());
  server.Signal(SIGKILL);
  server.Wait();
  EXPECT_EQ(RunProgram(probe).exit_code, 1);
}

}  // namespace
}  // namespace fovea
