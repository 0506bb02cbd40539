#include "tests/client/tools/dataset_fixture.h"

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
    EXPECT_THAT(Dealt(), Refusal(cause));
  }
}

TEST_F(DatasetTest, PixelsReadAsFractionsAreRefused) {
  AddClip("a.mp4");
  AddFile("a.gaze.csv", Sweep().Table());
  options_.coordinates.units = GazeUnits::kFractions;
  EXPECT_THAT(Dealt(), Refusal("--gaze-units pixels"));
}

TEST_F(DatasetTest, OneObserverOnAnotherClockIsRefused) {
  AddClip("a.mp4");
  AddFile("a.gaze.csv", Sweep().Table() + "5,P09,50,50\n");
  EXPECT_THAT(Dealt(), Refusal("tracker's clock"));
}

TEST_F(DatasetTest, GazeThatStraysALittleIsAccepted) {
  AddClip("a.mp4");
  for (const auto& [sweep, kept] : std::vector<std::pair<Sweep, size_t>>{
           {{}, 300}, {{.scale = 1.15}, 276}, {{.span = 1.1}, 273}, {{.clock = "frame", .span = 8}, 300}}) {
    AddFile("a.gaze.csv", sweep.Table());
    EXPECT_THAT(Dealt(), testing::SizeIs(kept));
  }
}

TEST_F(DatasetTest, TheUserMayInsist) {
  AddClip("a.mp4");
  AddFile("a.gaze.csv", Sweep{.clock = "frame", .span = 20, .scale = 0.005}.Table());
  options_.trust_gaze = true;
  EXPECT_THAT(Dealt(), testing::SizeIs(150));
}

}  // namespace
}  // namespace fovea
