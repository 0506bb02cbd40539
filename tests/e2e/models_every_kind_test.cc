// tests/fixtures/every-kind/ holds what the first release learned and stored, and the numbers here are its answers. If
// these tests fail, mend the build, not the files.
#include "fovea/client/saccades.h"
#include "tests/e2e/models_fixture.h"

namespace fovea {
namespace {

const std::string kEveryKind = FOVEA_FIXTURE_DIR "/every-kind";

// The models come either with the state folder, or from their exports.
class ReleasedModels : public ModelsCommand, public testing::WithParamInterface<std::string> {
 protected:
  std::string Released(const std::string& name) const {
    if (GetParam() == "export") {
      Succeeds({"import", fmt::format("{}/{}.fovea", kEveryKind, name), "--name", name});
    } else if (!std::filesystem::exists(state_)) {
      std::filesystem::copy(kEveryKind + "/state", state_);
    }
    return name;
  }

  // A cell of the table that a command prints. A negative row counts from the end.
  double Cell(const Words& command, int row, const std::string& column) const {
    const Outcome outcome = Fovea(command + Words{"--state", state_});
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    const Words lines = Lines(outcome.out);
    const Words header = absl::StrSplit(lines.at(0), ',');
    const Words cells = absl::StrSplit(lines.at(row < 0 ? lines.size() + row : row + 1), ',');
    return std::stod(cells.at(std::ranges::find(header, column) - header.begin()));
  }

  const std::string picture_ = SamplePath("astronaut.png");
};

TEST_P(ReleasedModels, AFusionGivesItsMap) {
  const Outcome outcome = Fovea({"predict", picture_, "--model", Released("fusion"), "--write", "maps", "--out",
                                 scratch_ / "out", "--state", state_});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const cv::Mat1f map = ReadMaps(scratch_ / "out/astronaut.maps.npy").at(0);
  EXPECT_NEAR(map(60, 67), 1.137e-3, 3e-5);
  EXPECT_NEAR(map(44, 44), 2.965e-4, 1e-5);
  EXPECT_NEAR(map(10, 10), 3.079e-5, 2e-6);
}

TEST_P(ReleasedModels, PointsAreFound) {
  EXPECT_NEAR(Cell({"locate", Released("points"), picture_}, 0, "found_x"), 204, 0.1);
}

TEST_P(ReleasedModels, ARankOrderNetworkFindsItsFace) {
  EXPECT_NEAR(Cell({"faces", picture_, "--model", Released("face"), "--min-score", "0"}, 0, "mouth_y"), 145.6, 1);
}

// The built-in models know no floor, and put the ball at y = 462.
TEST_P(ReleasedModels, TrajectoryModelsGiveTheirForecasts) {
  const Words anticipate = {"anticipate", kEveryKind + "/lob.csv", "--model"};
  EXPECT_NEAR(Cell(anticipate + Words{Released("flight")}, -1, "bounce_y"), 593.93, 0.5);
  EXPECT_NEAR(Cell(anticipate + Words{Released("flight-paper")}, -1, "ahead_y"), 415.05, 0.5);
}

TEST_P(ReleasedModels, AMotorMapGivesItsMove) {
  const std::string name = Released("head");
  const ServerProcess server({"--state", state_});
  v1::MapQuery query;
  v1::TargetPixel& target = *query.add_cases()->mutable_target();
  target.set_x(40);
  target.set_y(30);
  ASSERT_OK_AND_ASSIGN(const v1::MapAnswers answers,
                       CommandStream::Open(Connection::To(server.address()), name)->Query(query));
  EXPECT_NEAR(answers.moves(0).pan(), -9.486574, 1e-5);
  EXPECT_NEAR(answers.moves(0).tilt(), 11.609505, 1e-5);
}

INSTANTIATE_TEST_SUITE_P(From, ReleasedModels, testing::Values("state", "export"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace fovea
