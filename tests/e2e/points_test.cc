#include "tests/e2e/models_fixture.h"
#include "tests/support/media_kinds.h"

namespace fovea {
namespace {

class PointsCommands : public ModelsCommand {
 protected:
  PointsCommands() { WriteFile(points_, "label;X;Y\neye;204;101\nbadge;165,5;355\n"); }

  Outcome Run(const Words& arguments) const { return Fovea(arguments + Words{"--state", state_}); }

  static Words Cells(const std::string& line) { return absl::StrSplit(line, ','); }

  // The cells before the last hold the place.
  static double Miss(const std::string& line, cv::Point2d truth) {
    const Words cells = Cells(line);
    return cv::norm(cv::Point2d(std::stod(cells.end()[-3]), std::stod(cells.end()[-2])) - truth);
  }

  const std::string astronaut_ = SamplePath("astronaut.png");
  const std::string points_ = scratch_ / "points.csv";
  // A quarter turn clockwise takes (x, y) to (511 - y, x).
  const std::string turned_ = Convert(astronaut_, "-vf transpose=clock", scratch_ / "turned.png");
};

TEST_F(PointsCommands, LocateGivesARowForEachRowAndNeedsNoState) {
  WriteFile(points_, "x,y\n204,101\n900,4\n7,\n165.5,355\n");
  const Outcome outcome = Run({"locate", astronaut_, turned_, "--points", points_});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const Words lines = Lines(outcome.out);
  ASSERT_THAT(lines, testing::ElementsAre("x,y,found_x,found_y,confidence", testing::StartsWith("204,101,"), "900,4,,,",
                                          "7,,,,", testing::StartsWith("165.500,355,")));
  EXPECT_LT(Miss(lines[1], {410, 204}), 0.3);
  EXPECT_LT(Miss(lines[4], {156, 165.5}), 0.3);
  EXPECT_THAT(outcome.err, HasSubstr("line 3: (900, 4) lies outside the 512x512 picture"));
  EXPECT_FALSE(std::filesystem::exists(state_));
}

TEST_F(PointsCommands, TheDecimalMarkSettlesAnAmbiguousPoint) {
  WriteFile(points_, "x;y\n204,000;101\n");
  const Words locate = {"locate", astronaut_, turned_, "--points", points_};
  EXPECT_THAT(Run(locate).err, HasSubstr("--decimal-mark"));
  EXPECT_THAT(Run(locate + Words{"--decimal-mark", "comma"}).out, HasSubstr("\n204,101,"));
}

TEST_F(PointsCommands, TheMethodAndTheThresholdDecideWhatIsFound) {
  const auto first_found_x = [&](const std::string& target, const Words& flags) {
    return Cells(Lines(Run(Words{"locate", astronaut_, target, "--points", points_} + flags).out).at(1)).at(2);
  };
  EXPECT_EQ(first_found_x(SamplePath("chelsea.png"), {}), "");
  EXPECT_EQ(first_found_x(turned_, {"--method", "paper"}), "");
  EXPECT_NE(first_found_x(turned_, {"--method", "paper", "--min-confidence", "0"}), "");
}

TEST_F(PointsCommands, StoredPointsAreFollowedThroughAVideoAndDrawn) {
  EXPECT_EQ(Run({"memorize", astronaut_, "--points", points_, "--name", "suit"}).out, "suit@1\n");
  const std::string pan = scratch_ / "pan.mp4";
  Ffmpeg({"-loop", "1", "-i", astronaut_, "-frames:v", "4", "-vf", "crop=400:400:10*n:20", "-crf", "12", pan});
  const Words lines = Lines(Run({"locate", "suit", pan}).out);
  ASSERT_EQ(lines.size(), 9);
  EXPECT_EQ(lines[0], "frame,t,x,y,found_x,found_y,confidence");
  EXPECT_THAT(lines[7], testing::StartsWith("3,0.120,204,101,"));
  EXPECT_LT(Miss(lines[7], {174, 81}), 0.5);

  const auto overlay = [&](const Words& flags) {
    Run(Words{"predict", turned_, "--model", "center", "--out", scratch_ / "out"} + flags);
    return DecodeWithFfmpeg(scratch_ / "out/turned.overlay.png", {512, 512}, 1).at(0);
  };
  const cv::Mat3b plain = overlay({}), marked = overlay({"--remembered", "suit"});
  const cv::Rect eye(400, 194, 20, 20), elsewhere(250, 400, 200, 100);
  EXPECT_GT(cv::norm(plain(eye), marked(eye)), 500);
  EXPECT_EQ(cv::norm(plain(elsewhere), marked(elsewhere)), 0);
  EXPECT_EQ(ReadPredictions(scratch_ / "out/turned.jsonl").at(0).points(1).label(), "badge");
}

TEST_F(PointsCommands, TheDistanceImageIsWrittenBesideTheTargetButNeverOverIt) {
  const Words locate = {"locate", astronaut_, turned_, "--points", points_, "--distance-image"};
  ASSERT_EQ(Run(locate + Words{scratch_ / "d.png", "--distance-point", "2"}).exit_code, 0);
  const cv::Mat3b picture = DecodeWithFfmpeg(scratch_ / "d.png", {1024, 512}, 1).at(0);
  EXPECT_GT(picture(165, 512 + 156)[1], 200);
  EXPECT_LT(picture(204, 512 + 410)[1], 150);
  EXPECT_THAT(Run(locate + Words{turned_}).err, HasSubstr("would be replaced"));
}

TEST_F(PointsCommands, MistakesNameTheirRemedy) {
  EXPECT_EQ(Run({"locate", astronaut_, turned_}).exit_code, 2);
  const Words memorize = {"memorize", astronaut_, "--points", points_, "--name", "suit"};
  for (const auto& [table, message] : {std::pair("a,b\n1,2\n", "name the columns x and y"),
                                       {"x,y\n", "add a row"},
                                       {"x,y\n5,5\n-3,5\n", "line 3: (-3, 5) lies outside"}}) {
    WriteFile(points_, table);
    const Outcome outcome = Run(memorize);
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  const std::string wall = Convert(astronaut_, "-vf drawbox=t=fill:c=gray", scratch_ / "wall.png");
  WriteFile(points_, "x,y\n50,50\n");
  EXPECT_THAT(Run({"memorize", wall, "--points", points_, "--name", "wall"}).err,
              HasSubstr("line 2: (50, 50) is on a blank"));
}

// The file stands for what users have. If this fails, mend the build, not the file.
TEST_F(PointsCommands, PointsOfFormatOneAreStillFound) {
  Succeeds({"import", FOVEA_FIXTURE_DIR "/format-1/points.fovea", "--name", "old"});
  EXPECT_THAT(Succeeds({"show", "old"}), HasSubstr("(204, 101) eye"));
  EXPECT_LT(Miss(Lines(Run({"locate", "old", turned_}).out).at(1), {410, 204}), 0.3);
}

}  // namespace
}  // namespace fovea
