#include <csignal>

#include "client/head/simulation.h"
#include "tests/e2e/models_fixture.h"

namespace fovea {
namespace {

class SaccadeCommand : public ModelsCommand {
 protected:
  static Outcome Simulate(const Words& flags) {
    return Fovea(Words{"saccade", "simulate", SamplePath("astronaut.png")} + flags);
  }

  // The version, then the moves for a few targets.
  static Words CommandsOf(const ServerProcess& server, const std::string& map) {
    CommandStream stream = CommandStream::Open(Connection::To(server.address()), map).value();
    Words lines = {stream.opened().map()};
    for (uint32_t move = 0; move < 6; ++move) {
      const cv::Point2d target(10 + 45 * move, 10 + 70 * move % 180);
      const v1::Motion by = stream.Decide({move + 1.0, target, {{}, move, move + 0.5}})->move().by();
      lines.push_back(fmt::format("{:.9g} {:.9g}", by.pan(), by.tilt()));
    }
    return lines;
  }
};

TEST_F(SaccadeCommand, AStoredMapOutlivesAKillAndAnInterruptedCalibration) {
  const cv::Mat3b scene = ReadScene(SamplePath("astronaut.png"), {}).value();
  ServerProcess first({"--state", state_});
  const Connection connection = Connection::To(first.address());
  ASSERT_OK_AND_ASSIGN(Simulation whole, Simulation::Start(connection, scene, {.name = "head"}));
  ASSERT_OK(whole.RunUntil(60));
  const Accuracy taught = whole.Evaluate().value();
  ASSERT_OK(whole.stream().Store());
  const Words commands = CommandsOf(first, "head");

  // One client vanishes, and the server dies under another.
  ASSERT_OK(Simulation::Start(connection, scene, {.seed = 2, .name = "head"})->RunUntil(10));
  ASSERT_OK_AND_ASSIGN(Simulation cut_short, Simulation::Start(connection, scene, {.seed = 3, .name = "head"}));
  ASSERT_OK(cut_short.RunUntil(10));
  first.Signal(SIGKILL);
  first.Wait();
  EXPECT_FALSE(cut_short.RunUntil(20).ok());

  const ServerProcess second({"--state", state_});
  EXPECT_EQ(commands.front(), "head@1");
  EXPECT_EQ(CommandsOf(second, "head"), commands);
  ASSERT_OK_AND_ASSIGN(CommandStream stream, CommandStream::Open(Connection::To(second.address()), "head"));
  EXPECT_GT(taught.direct_percent, 95);
  EXPECT_EQ(whole.Evaluate(stream, 60)->mean_error_pixels, taught.mean_error_pixels);
}

TEST_F(SaccadeCommand, PrintsTheSameCurveForTheSameSeedAndDraws) {
  const Words flags = {"--method", "sparse", "--max-corrective", "3", "--runs", "25", "--state", state_, "--seed"};
  const Words curve = Lines(Simulate(flags + Words{"4", "--every", "10", "--pictures", scratch_ / "drawn"}).out);
  using testing::StartsWith;
  ASSERT_THAT(curve, testing::ElementsAre("run,direct_percent,mean_error_px", StartsWith("0,0."), StartsWith("10,"),
                                          StartsWith("20,"), StartsWith("25,9")));
  EXPECT_THAT(Lines(Simulate(flags + Words{"4"}).out), testing::IsSupersetOf(curve));
  EXPECT_NE(Lines(Simulate(flags + Words{"5"}).out).back(), curve.back());
  EXPECT_FALSE(std::filesystem::exists(state_));
  EXPECT_THAT(ReadFile(scratch_ / "drawn/curve.svg"), HasSubstr("<polyline"));
  EXPECT_THAT(ReadFile(scratch_ / "drawn/map.svg"), HasSubstr("<path"));
  EXPECT_THAT(ReadFile(scratch_ / "drawn/path.png"), StartsWith("\x89PNG"));
  EXPECT_EQ(Simulate({"--backlash", "nan"}).exit_code, 2);
  EXPECT_EQ(Simulate({"--method", "kohonen", "--max-corrective", "0"}).exit_code, 2);
}

TEST_F(SaccadeCommand, DoesNotStoreAMapThatHasLearnedNothing) {
  const Outcome outcome = Simulate({"--runs", "2", "--name", "head", "--state", state_});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("more runs"));
  EXPECT_EQ(Fovea({"models", "show", "head", "--state", state_}).exit_code, 1);
}

TEST_F(SaccadeCommand, StoresAMapThatShowsItsDevice) {
  const Outcome outcome =
      Simulate({"--runs", "10", "--unit", "steps", "--pan-positive", "left", "--name", "head", "--state", state_});
  EXPECT_THAT(outcome.err, HasSubstr("stored head@1"));
  EXPECT_THAT(Succeeds({"show", "head"}), HasSubstr("pan: -450 to 450 steps, left positive, at most 300 a move"));
}

// The files stand for what users have. If this fails, mend the build, not the files.
TEST_F(SaccadeCommand, MapsOfFormatOneGiveTheirCommands) {
  const ServerProcess server({"--state", state_});
  for (const std::string name : {"sparse", "kohonen"}) {
    const std::string stem = FOVEA_FIXTURE_DIR "/motor-maps/" + name;
    Succeeds({"import", stem + ".fovea", "--name", name});
    EXPECT_EQ(CommandsOf(server, name), Lines(ReadFile(stem + ".txt")));
  }
}

TEST_F(SaccadeCommand, TheExampleClientCentresItsPoint) {
  const ServerProcess server({"--state", state_});
  const Outcome outcome =
      RunProgram({FOVEA_BIN_DIR "/example-pan-tilt-head", server.address(), SamplePath("astronaut.png")});
  EXPECT_THAT(Lines(outcome.out), testing::ElementsAre(HasSubstr("my-head@1"), "HOLD_CENTRED after 1 moves"))
      << outcome.err;
}

}  // namespace
}  // namespace fovea
