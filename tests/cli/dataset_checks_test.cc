#include "tests/cli/dataset_fixture.h"

namespace fovea {
namespace {

// Three observers sweep over the fixture's clip, a hundred rows each. As it stands, the gaze fits.
struct Sweep {
  std::string clock = "time_s";
  double first = 0;
  double span = 1;  // Of the clock.
  double scale = 1;
  double shift = 0;

  std::string Table() const {
    std::string text = clock + ",observer,x,y\n";
    for (int i = 0; i < 300; ++i) {
      const int step = i / 3;
      const double time = first + span * step / 100;
      text += fmt::format("{},P0{},{},{}\n", clock == "frame" ? std::floor(time) : time, i % 3,
                          (10 + 1.8 * step) * scale + shift, (5 + 0.9 * step) * scale + shift);
    }
    return text;
  }
};

TEST_F(DatasetTest, GazeThatDoesNotFitIsRefusedWithItsLikelyCause) {
  AddClip("a.mp4");
  for (const auto& [sweep, cause] : std::vector<std::pair<Sweep, std::string>>{
           {{.scale = 0.005}, "--gaze-units fractions"},
           {{.scale = 1.5}, "pixels of the screen"},
           {{.scale = 0.5}, "smaller copy"},
           {{.shift = -100}, "--gaze-origin centre"},
           {{.span = 1000}, "milliseconds read as seconds"},
           {{.clock = "time_ms"}, "seconds read as milliseconds"},
           {{.first = 1000}, "tracker's clock"},
           {{.span = 0.3}, "the clip that was shown"},
           {{.clock = "frame", .first = 1, .span = 10}, "--first-frame 1"},
           {{.clock = "frame", .span = 20}, "frame rate"},
           {{.clock = "frame", .span = 4}, "frame rate"},
       }) {
    AddFile("a.gaze.csv", sweep.Table());
    EXPECT_THAT(ReadAllGaze(), Refusal(cause));
  }
}

TEST_F(DatasetTest, PixelsReadAsFractionsAreRefused) {
  AddClip("a.mp4");
  AddFile("a.gaze.csv", Sweep().Table());
  options_.coordinates.units = GazeUnits::kFractions;
  EXPECT_THAT(ReadAllGaze(), Refusal("--gaze-units pixels"));
}

TEST_F(DatasetTest, OneObserverOnAnotherClockIsRefused) {
  AddClip("a.mp4");
  AddFile("a.gaze.csv", Sweep().Table() + "5,P09,50,50\n");
  EXPECT_THAT(ReadAllGaze(), Refusal("tracker's clock"));
}

TEST_F(DatasetTest, GazeThatStraysALittleIsAccepted) {
  AddClip("a.mp4");
  for (const auto& [sweep, kept] : std::vector<std::pair<Sweep, size_t>>{
           {{}, 300}, {{.scale = 1.15}, 276}, {{.span = 1.1}, 273}, {{.clock = "frame", .span = 8}, 300}}) {
    AddFile("a.gaze.csv", sweep.Table());
    EXPECT_THAT(ReadAllGaze(), testing::SizeIs(kept));
  }
}

TEST_F(DatasetTest, TheUserMayInsist) {
  AddClip("a.mp4");
  AddFile("a.gaze.csv", Sweep{.clock = "frame", .span = 20, .scale = 0.005}.Table());
  options_.trust_gaze = true;
  EXPECT_THAT(ReadAllGaze(), testing::SizeIs(150));
}

TEST_F(DatasetTest, SmallUnitsOnALargePictureAreRefusedWithoutAMisleadingFlag) {
  AddStill("a.png", {800, 600});
  for (const auto& [sweep, cause] : std::vector<std::pair<Sweep, std::string>>{
           {{.scale = 0.1, .shift = -8}, "degrees or centimetres: convert"},
           {{.scale = 0.01, .shift = -0.9}, "from the centre, whose scale differs"},
           {{.scale = 0.5}, "percent"}}) {
    AddFile("a.gaze.csv", sweep.Table());
    EXPECT_THAT(ReadAllGaze(), Refusal(cause));
  }
}

TEST_F(DatasetTest, AFewRowsAreCheckedToo) {
  AddClip("a.mp4");
  AddFile("a.gaze.csv", "frame,x,y\n0,50,50\n1,500,50\n2,500,50\n3,500,50\n4,500,50\n5,50,50\n");
  EXPECT_THAT(ReadAllGaze(), Refusal("off the picture"));
  AddFile("a.gaze.csv", "start_s,duration,x,y\n0,80,50,50\n0.2,60,50,50\n0.6,90,50,50\n");
  EXPECT_THAT(ReadAllGaze(), Refusal("durations seem to be in another unit"));
}

TEST_F(DatasetTest, RowsPastTheLastFrameAndAtZeroAreCounted) {
  AddClip("a.mp4");
  AddFile("a.gaze.csv", "frame,x,y\n0,5,5\n4,0,0\n8,5,5\n9,5,5\n12,5,5\n");
  ASSERT_OK_AND_ASSIGN(const auto dataset, Open());
  for (int pass = 0; pass < 2; ++pass) {
    ASSERT_OK_AND_ASSIGN(const auto reader, dataset->Read(0, {}));
    while (reader->Next().value()) continue;
  }
  EXPECT_THAT(dataset->stats(),
              testing::FieldsAre(testing::_, 3, 1, 0, 1, testing::ElementsAre(testing::HasSubstr("exactly 0, 0"))));
}

TEST_F(DatasetTest, AStillGetsATrackersFixationsAndAVideoItsSamples) {
  AddStill("a.png");
  AddClip("b.mp4");
  GiveTable(
      "p1.asc",
      "MSG 1 TRIALID 1\nSTART 1000 LEFT\nMSG 1000 !V IMGLOAD CENTER a.png 400 300\n1002 9.0 9.0 1.0\n"
      "EFIX L 1002 1200 200 400.5 290.5 900\nEND 2000\n"
      "MSG 2001 TRIALID 2\nSTART 3000 LEFT\nMSG 3000 !V VFRAME 1 300 250 b.mp4\nMSG 3100 !V VFRAME 2 300 250 b.mp4\n"
      "3150 310.5 270.5 1.0\nEFIX L 3010 3190 180 333.0 333.0 900\nEND 4000\n");
  EXPECT_EQ(ReadAllGaze(), (Lines{"a 0 0 100 40", "b 1 0 10 20"}));
}

TEST_F(DatasetTest, PupilsFractionsCountFromBelow) {
  AddClip("world.mp4");
  GiveTable("gaze_positions.csv",
            "gaze_timestamp,world_index,confidence,norm_pos_x,norm_pos_y\n81.5,2,0.9,0.25,0.75\n");
  EXPECT_EQ(ReadAllGaze(), Lines{"world 2 0 49.5 24.5"});
}

}  // namespace
}  // namespace fovea
