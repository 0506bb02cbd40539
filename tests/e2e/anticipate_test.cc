#include <sys/stat.h>

#include "tests/e2e/models_fixture.h"
#include "tests/support/ball_scene.h"
#include "tests/support/throws.h"

namespace fovea {
namespace {

class AnticipateCommand : public ModelsCommand {
 protected:
  Outcome Run(const Words& arguments) const { return Fovea(arguments + Words{"--state", state_}); }

  std::string Saved(const std::string& name, const std::string& text) const {
    WriteFile(scratch_ / name, text);
    return scratch_ / name;
  }

  // Of the table, without its header.
  static std::vector<Words> Rows(const Outcome& outcome) {
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    std::vector<Words> rows;
    for (const std::string& line : Lines(outcome.out)) rows.push_back(absl::StrSplit(line, ','));
    if (!rows.empty()) rows.erase(rows.begin());
    return rows;
  }

  static double Apart(const Words& row, size_t column, double x, double y) {
    return std::hypot(std::stod(row.at(column)) - x, std::stod(row.at(column + 1)) - y);
  }

  static constexpr size_t kX = 3, kAheadX = 7, kBounceT = 10, kBounceX = 11;
};

TEST_F(AnticipateCommand, GivesARowForEachSampleFromThePastAlone) {
  const std::string table = LobTable({}, 15);  // More than one batch.
  const Outcome whole = Run({"anticipate", Saved("all.csv", table), "--horizon", "0.1"});
  EXPECT_THAT(whole.out, testing::StartsWith("track,frame,t,x,y,z,radius,ahead_x,ahead_y,ahead_z,bounce_t,bounce_x,"
                                             "bounce_y,bounce_z,"));
  const std::vector<Words> rows = Rows(whole);
  ASSERT_EQ(rows.size(), Lines(table).size() - 1);
  const Throw last = SimulateLob({}, 14);
  const Words& row = rows[rows.size() - last.samples.size() + 30];
  EXPECT_EQ(row[0], "lob14");
  EXPECT_LT(Apart(row, kAheadX, last.truth[36].x, last.truth[36].y), 2);
  EXPECT_NEAR(std::stod(row[kBounceT]), last.bounces[0].seconds, 0.02);

  const std::string part = table.substr(0, table.find("lob3,0.5"));
  EXPECT_THAT(whole.out, testing::StartsWith(Run({"anticipate", Saved("part.csv", part), "--horizon", "0.1"}).out));
}

TEST_F(AnticipateCommand, RefusesMillisecondsBeforeAnyRowOrModel) {
  std::string table = LobTable({}, 15);
  const std::string last_row = Lines(table).back();
  const std::string other_cells = last_row.substr(last_row.find(',', last_row.find(',') + 1));
  for (int i = 0; i < 20; ++i) table += fmt::format("late,{}{}\n", 20 * i, other_cells);
  const std::string file = Saved("mixed.csv", table);
  for (const Words& command : {Words{"anticipate", file}, Words{"train", "trajectory", file, "--name", "mixed"}}) {
    const Outcome outcome = Run(command);
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr("--trust-units"));
  }
  EXPECT_THAT(Run({"models", "list"}).out, testing::Not(HasSubstr("mixed")));
  EXPECT_EQ(Rows(Run({"anticipate", file, "--trust-units"})).size(), Lines(table).size() - 1);
}

TEST_F(AnticipateCommand, KeepsBadRowsAndUsersText) {
  const Outcome outcome =
      Run({"anticipate", Saved("t.csv", "track,t,x,y\n=a,0,0,0\n=a,0.1,1,\n=a,0,5,5\n=a,0.2,2,0\nb,0,NaN,1\n")});
  EXPECT_THAT(Lines(outcome.out), testing::ElementsAre(testing::_, testing::StartsWith("'=a,"), HasSubstr("missing"),
                                                       HasSubstr("out-of-order"), HasSubstr("used"),
                                                       "b,,0.000000,,1.000,,,,,,,,,,,,,,,,,,missing,"));
  EXPECT_EQ(Run({"anticipate", scratch_ / "t.csv", "--horizon", "-1"}).exit_code, 2);
  EXPECT_THAT(Run({"anticipate", Saved("empty.csv", "t,x,y\n")}).err, HasSubstr("no samples"));
}

TEST_F(AnticipateCommand, RefusesWrongUnits) {
  const auto said = [&](const std::string& header, double step_time, double step_length) {
    std::string table = header + "\n";
    for (int i = 0; i < 9; ++i) table += fmt::format("{},{},0,1\n", i * step_time, i * step_length);
    return Run({"anticipate", Saved("t.csv", table)}).err;
  };
  EXPECT_THAT(said("t,x,y,z", 10, 0.05), HasSubstr("\"time (ms)\""));
  EXPECT_THAT(said("t,x,y,z", 0.01, 50), HasSubstr("\"x (mm)\""));
  EXPECT_EQ(said("time (ms),x (mm),y (mm),z (mm)", 10, 50), "");
}

TEST_F(AnticipateCommand, TrainsShowsAndTrainsFurther) {
  const std::string lobs = Saved("lobs.csv", LobTable({}, 5));
  const Words train = {"train", "trajectory", lobs, "--name", "lobs", "--effort", "0.02"};
  EXPECT_EQ(Run(train).out, "lobs@1\n");
  EXPECT_THAT(Succeeds({"show", "lobs"}), testing::ContainsRegex("restitution 0.(79|80|81), .* from 5 bounces"));
  EXPECT_EQ(Run(train + Words{"--from", "lobs"}).out, "lobs@2\n");
  EXPECT_THAT(Succeeds({"show", "lobs"}), HasSubstr("from 10 bounces"));
  EXPECT_EQ(Run(train + Words{"--method", "paper"}).out, "lobs@3\n");
  EXPECT_EQ(Rows(Run({"anticipate", lobs, "--model", "lobs"})).at(30).at(kBounceT), "");
  EXPECT_NE(Rows(Run({"anticipate", lobs, "--model", "lobs@1"})).at(30).at(kBounceT), "");
  EXPECT_THAT(Run(train + Words{Saved("room.csv", "t,x,y,z\n0,1,1,1\n")}).err, HasSubstr("train a model on each"));
}

TEST_F(AnticipateCommand, RefusesToTrainOnAPipe) {
  const std::string pipe = Saved("lobs.csv", "");
  std::filesystem::remove(pipe);
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  EXPECT_THAT(Run({"train", "trajectory", pipe, "--name", "lobs"}).err, HasSubstr("save it as a file"));
}

// The file stands for what users have. If this fails, mend the build, not the file.
TEST_F(AnticipateCommand, AModelOfFormatOneStillKnowsTheWind) {
  Succeeds({"import", FOVEA_FIXTURE_DIR "/trajectories/windy.fovea", "--name", "windy"});
  const ThrowPhysics physics{.wind = [](const Vec3& at) { return Vec3{at.y > 400 ? 1500.0 : 0}; }};
  const std::vector<Words> rows = Rows(Run({"anticipate", Saved("t.csv", LobTable(physics, 1)), "--model", "windy"}));
  const Forecast bounce = SimulateLob(physics, 0).bounces.at(0);
  EXPECT_LT(Apart(rows.at(25), kBounceX, bounce.position.x, bounce.position.y), 15);  // The wind adds 40.
}

TEST_F(AnticipateCommand, ComparesItsGazeWithAPersons) {
  const ThrowPhysics physics{.floor = [](const Vec3&) { return 1e6; }};
  const Throw thrown = SimulateLob(physics, 0);
  std::string gaze = "t,gaze_x,gaze_y\n";
  for (size_t i = 0; i < thrown.truth.size(); ++i) {  // 50 ms behind the ball.
    gaze += fmt::format("{},{},{}\n", thrown.samples[i].seconds + 0.05, thrown.truth[i].x, thrown.truth[i].y);
  }
  const Words compare = {"anticipate", Saved("t.csv", LobTable(physics, 1)), "--gaze", Saved("gaze.csv", gaze)};
  EXPECT_THAT(Run(compare + Words{"--index", scratch_ / "index.csv"}).err, HasSubstr("fovea is 50 ms earlier"));
  EXPECT_THAT(ReadFile(scratch_ / "index.csv"), HasSubstr("\nlob0,"));
  EXPECT_THAT(Run(compare + Words{"--index", scratch_ / "gaze.csv"}).err, HasSubstr("would be replaced"));
}

TEST_F(AnticipateCommand, FollowsAndLearnsFromAVideo) {
  const BallFootage footage({.throws = {{.restitution = {0.6, 0.6}}}});
  const std::string video = scratch_ / "ball.mp4";
  footage.WriteVideo(video, 42);
  const std::vector<Words> rows = Rows(Run({"anticipate", video, "--overlay", scratch_ / "drawn.mp4"}));
  std::filesystem::copy(video, scratch_ / "other.mp4");
  EXPECT_THAT(Run({"anticipate", scratch_ / "other.mp4", "--overlay", scratch_ / "drawn.mp4"}).err,
              HasSubstr("not an earlier result of this input"));
  ASSERT_GT(rows.size(), 25);
  for (const Words& row : rows) {
    const cv::Point2d truth = footage.TruthAt(footage.SecondsOf(std::stoi(row[1]))).at(0).centre;
    EXPECT_LT(Apart(row, kX, truth.x, truth.y), 6) << row[1];
  }
  EXPECT_NE(ReadFile(scratch_ / "drawn.mp4"), "");
  EXPECT_EQ(Run({"train", "trajectory", video, "--name", "room"}).out, "room@1\n");
  EXPECT_THAT(Succeeds({"show", "room"}),
              testing::ContainsRegex("red dotted balls are a little bouncy on it: restitution 0.(5[7-9]|6[0-3])"));
}

}  // namespace
}  // namespace fovea
