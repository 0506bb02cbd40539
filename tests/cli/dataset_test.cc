#include "tests/cli/dataset_fixture.h"
#include "tests/support/process.h"

namespace fovea {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(DatasetTest, ClipsCountFromTheCornerAndStillsFromTheFirstCentre) {
  AddClip("clips/a.mp4");
  AddFile("clips/a.gaze.csv", "frame,observer,x,y\n9,0,0,1\n2,1,199.75,50\n");
  AddStill("stills/images/010.png");
  AddStill("stills/images/10.png");
  AddFile("stills/fixations.csv", "image,observer,order,x,y,duration_ms\n010,1,1,0,1,\n10,2,1,199.25,50,900\n");
  EXPECT_EQ(ReadAllGaze(), (Lines{"a 2 1 199.25 49.5", "a 9 0 -0.5 0.5", "010 0 0 0 1", "10 0 1 199.25 50"}));
  EXPECT_EQ(ReadAllGaze("clips/a.mp4"), (Lines{"a 2 1 199.25 49.5", "a 9 0 -0.5 0.5"}));
}

TEST_F(DatasetTest, NamesGrowOnlyWhereSetsShareThem) {
  for (const std::string name : {"one/images/a.png", "one/images/b.png", "two/images/a.png"}) AddStill(name);
  AddFile("one/fixations.csv", "image,x,y\na,5,5\nb,6,6\n");
  AddFile("two/fixations.csv", "image,x,y\na,7,7\n");
  ASSERT_OK_AND_ASSIGN(const auto dataset, Open());
  Lines names;
  for (const DatasetItem& item : dataset->items()) names.push_back(item.set + " " + item.name);
  EXPECT_EQ(names, (Lines{"one b", "one one/a", "two two/a"}));
  ASSERT_OK_AND_ASSIGN(const auto one_set, Open("two"));
  EXPECT_EQ(one_set->items().front().set, "");
}

TEST_F(DatasetTest, MatchesStimuliAsTrackersAndSpreadsheetsNameThem) {
  for (const std::string name : {"007.png", "Cat.png", "take.2.png", "take.png"}) AddStill(name);
  GiveTable("P01.csv", "stimulus,x,y\n7,2.5,2.5\nC:\\study\\cat.BMP,3.5,3.5\n");
  GiveTable("P02.csv", "stimulus,x,y\ntake.2,4.5,4.5\ntake.3,5.5,5.5\nCat.png,6.5,6.5\n");
  EXPECT_EQ(ReadAllGaze(), (Lines{"007 0 0 2 2", "Cat 0 0 3 3", "Cat 0 1 6 6", "take.2 0 1 4 4"}));
  AddStill("other/Cat.png");
  EXPECT_THAT(ReadAllGaze(), Refusal("may be"));
}

TEST_F(DatasetTest, KeepsStimuliOfOneNameInDifferentFoldersApart) {
  AddStill("all/cats/1.png");
  GiveTable("gaze.csv", "image,x,y\nC:\\lab\\cats\\1.png,2,2\nC:\\lab\\dogs\\1.png,3,3\nD:\\other\\cats\\1.png,4,4\n");
  EXPECT_EQ(ReadAllGaze("all/cats"), (Lines{"1 0 0 2 2", "1 0 0 4 4"}));
  EXPECT_THAT(Open("all/cats").value()->stats().notes, ElementsAre(HasSubstr("dogs")));
  AddStill("all/dogs/1.png");
  EXPECT_EQ(ReadAllGaze("all"), (Lines{"cats/1 0 0 2 2", "cats/1 0 0 4 4", "dogs/1 0 0 3 3"}));
  AddStill("pets/1.png");
  EXPECT_THAT(ReadAllGaze("pets"), Refusal("may each be"));
  options_.trust_gaze = true;
  EXPECT_THAT(ReadAllGaze("pets"), testing::SizeIs(3));
}

TEST_F(DatasetTest, KeepsStimuliOfOneStemWithDifferentExtensionsApart) {
  AddStill("a.png");
  GiveTable("gaze.csv", "image,x,y\na,2,2\na.PNG,3,3\na.mp4,4,4\n");
  EXPECT_EQ(ReadAllGaze(), (Lines{"a 0 0 2 2", "a 0 0 3 3"}));
}

TEST_F(DatasetTest, CountsWhatItLeavesOut) {
  AddClip("a.mp4");
  AddStill("unseen.png");
  GiveTable("gaze.csv",
            "video,time_ms,x,y\na,-5,9,9\na,0,9,9\na,10,,\na,20,200,9\na,999,8,8\na,1000,9,9\ngone,0,9,9\n");
  ASSERT_OK_AND_ASSIGN(const auto dataset, Open());
  EXPECT_THAT(dataset->stats(), testing::FieldsAre("samples", 2, 1, 1, 2,
                                                   ElementsAre(HasSubstr("without gaze are left out: unseen.png"),
                                                               HasSubstr("without media is left out: gone"))));
  ASSERT_OK_AND_ASSIGN(const std::vector<GazePoint> points, dataset->Gaze(0));
  ASSERT_EQ(points.size(), 2);
  EXPECT_EQ(points[1].pixel, cv::Point2f(7.5, 7.5));
}

TEST_F(DatasetTest, ASampleBelongsToTheFrameOnScreenAtAVariableRate) {
  AddClip("a.mp4", {0, 40, 500, 540, 580});
  AddFile("a.gaze.csv", "time_ms,x,y\n39.9,1.5,9.5\n40,2.5,9.5\n499,3.5,9.5\n500,4.5,9.5\n590,5.5,9.5\n");
  EXPECT_EQ(ReadAllGaze(), (Lines{"a 0 0 1 9", "a 1 0 2 9", "a 1 0 3 9", "a 2 0 4 9", "a 4 0 5 9"}));
}

TEST_F(DatasetTest, AFixationCountsOnEachFrameThatItCoversAndOnceOnAStill) {
  AddClip("a.mp4");
  AddStill("b.png");
  GiveTable(
      "gaze.csv",
      "stimulus,start_ms,duration_ms,x,y\na,-50,100,1.5,9.5\na,650,250,2.5,9.5\nb,-90,90,3.5,9.5\nb,0,900,4.5,9.5\n");
  EXPECT_EQ(ReadAllGaze(), (Lines{"a 0 0 1 9", "a 6 0 2 9", "a 7 0 2 9", "a 8 0 2 9", "b 0 0 4 9"}));
}

TEST_F(DatasetTest, EveryConventionFindsTheSamePixel) {
  using enum Placement;
  const cv::Size screen(800, 600);
  const std::vector<std::pair<std::string, GazeCoordinates>> cases = {
      {"50,25", {}},
      {"49.5,24.5", {.pixel_origin = PixelOrigin::kCentre}},
      {"49.5,74.5", {.origin = GazeOrigin::kBottomLeft, .pixel_origin = PixelOrigin::kCentre}},
      {"0.25,0.75", {.units = GazeUnits::kFractions, .origin = GazeOrigin::kBottomLeft}},
      {"200,200", {.screen = screen, .placement = kFit}},
      {"350,275", {.screen = screen, .placement = kCentre}},
      {"-50,25", {.origin = GazeOrigin::kCentre, .screen = screen, .placement = kCentre}},
      {"0.25,0.25", {.units = GazeUnits::kFractions, .screen = screen, .placement = kStretch}},
      {"110,70", {.placement = kRect, .rect = {10, 20, 400, 200}}},
      {"110,530",
       {.origin = GazeOrigin::kBottomLeft, .screen = screen, .placement = kRect, .rect = {10, 20, 400, 200}}}};
  AddStill("a.png");
  for (const auto& [position, coordinates] : cases) {
    AddFile("a.gaze.csv", "x,y\n" + position);
    options_.coordinates = coordinates;
    EXPECT_EQ(ReadAllGaze(), Lines{"a 0 0 49.5 24.5"}) << position;
  }
}

TEST_F(DatasetTest, AStillHasTheSizeThatAViewerShows) {
  for (const std::string name : {"a.jpg", "b.png"}) {
    Ffmpeg({"-f", "lavfi", "-i", "color=s=100x100,setsar=2", "-frames:v", "1", folder_ / name});
  }
  AddFile("fixations.csv", "image,x,y\na,50,5\nb,50,5\n");
  ASSERT_OK_AND_ASSIGN(const auto dataset, Open());
  EXPECT_THAT(dataset->items(), testing::Each(testing::Field(&DatasetItem::display_size, cv::Size(100, 100))));
}

TEST_F(DatasetTest, SaysWhatIsMissing) {
  EXPECT_THAT(Open("nowhere"), StatusIs(absl::StatusCode::kNotFound, "no such file"));
  AddClip("a.mp4");
  EXPECT_THAT(Open(), StatusIs(absl::StatusCode::kNotFound, "--gaze"));
  GiveTable("gaze.csv", "");
  for (const auto& [table, message] :
       {std::pair{"x,y\n5,5\n", "--time-column"},
        {"clip,frame,x,y\nb,0,5,5\n", "no stimulus of the tables (b)"},
        {"trial,frame,x,y\n1,0,5,5\n2,0,5,5\n", "several trials"},
        {"frame,x,y\n0,,\n", "no usable gaze"},
        {"Recording timestamp,Gaze point X,Gaze point Y\n0,5,5\n", "onsets are unknown"},
        {"Recording timestamp,Event,Gaze point X,Gaze point Y\n0,,5,5\n", "start event"}}) {
    AddFile("gaze.csv", table);
    EXPECT_THAT(ReadAllGaze(), Refusal(message));
  }
}

TEST_F(DatasetTest, DoesNotGuessThePicturesPlaceOnTheScreen) {
  AddStill("a.png");
  GiveTable("report.csv", "CURRENT_FIX_X,CURRENT_FIX_Y\n50,25\n");
  options_.format.onset = OnsetRule::kZero;
  EXPECT_THAT(ReadAllGaze(), Refusal("--screen"));
  options_.coordinates.screen = {800, 600};
  EXPECT_THAT(ReadAllGaze(), Refusal("--placement"));
  options_.coordinates.screen = {200, 100};
  EXPECT_EQ(ReadAllGaze(), Lines{"a 0 0 49.5 24.5"});
}

}  // namespace
}  // namespace fovea
