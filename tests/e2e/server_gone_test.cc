#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/e2e/programs.h"

namespace fovea {
namespace {

TEST(ServerGone, LeavesTheRemainingInputsOut) {
  const ScratchFolder folder;
  const std::string pipe = folder / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  ServerProcess server;
  // The pipe holds the command up until the server is dead.
  Process client(
      FoveaCommand({"predict", pipe}) + Words(20, SamplePath("realshort.mp4")) +
      Words{"--write", "jsonl", "--out", folder / "out", "--server", server.address(), "--retry-seconds", "0"});
  int writer = -1;
  ASSERT_TRUE(Eventually([&] { return (writer = open(pipe.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)) >= 0; }));
  server.Signal(SIGKILL);
  server.Wait();
  close(writer);
  const Outcome outcome = client.Wait();
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("more of the inputs were left out"));
}

}  // namespace
}  // namespace fovea
