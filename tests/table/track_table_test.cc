#include "src/table/track_table.h"

#include <unistd.h>

#include "tests/support/files.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

// Each row as "track t x y z", with "-" for the z of a picture.
absl::StatusOr<std::vector<std::string>> ReadTrackRows(std::string_view bytes, const TrackTableOptions& options = {}) {
  const ScratchFolder folder;
  WriteFile(folder / "tracks.csv", bytes);
  FOVEA_ASSIGN_OR_RETURN(TrackTable table, TrackTable::Open(folder / "tracks.csv", options));
  std::vector<std::string> rows;
  while (const std::optional<TrackRow> row = table.Next()) {
    rows.push_back(fmt::format("{} {:g} {:.3g} {:.3g} {}", row->track, row->seconds, row->x, row->y,
                               table.has_z() ? fmt::format("{:.3g}", row->z) : "-"));
  }
  FOVEA_RETURN_IF_ERROR(table.status());
  return rows;
}

TEST(TrackTable, ReadsPixelsMetresAndDirections) {
  using testing::ElementsAre;
  EXPECT_THAT(*ReadTrackRows("track,t,x,y,z\na,0.5,1,2,\n"), ElementsAre("a 0.5 1 2 -"));
  EXPECT_THAT(*ReadTrackRows("t,x,y,z\n0,1,2,\n1,1,2,3\n"), ElementsAre(" 0 1 2 nan", " 1 1 2 3"));
  EXPECT_THAT(*ReadTrackRows("Serves\n\nTime (ms);X;Y\n20;1,5;NaN\n"), ElementsAre(" 0.02 1.5 nan -"));
  EXPECT_THAT(*ReadTrackRows("frame,x,y\n5,1,2\n", {.frames_per_second = 25}), ElementsAre(" 0.2 1 2 -"));
  EXPECT_THAT(*ReadTrackRows("trial,t,ball_az,ball_el,ball_dist,visible\n3,0,30,0,2,1\n3,1,30,0,2,0\n"),
              ElementsAre("3 0 1 1.73 0", "3 1 nan nan nan"));
  EXPECT_THAT(*ReadTrackRows("t,x,y,gaze_x,gaze_y\n0,1,2,3,4\n", {.subject = "gaze"}), ElementsAre(" 0 3 4 -"));
}

TEST(TrackTable, TurnsNamedLengthsIntoMetres) {
  EXPECT_THAT(*ReadTrackRows("t,X (mm),y_mm,z [cm]\n0,100,200,30\n"), testing::ElementsAre(" 0 0.1 0.2 0.3"));
  EXPECT_THAT(*ReadTrackRows("t,x (mm),y (mm)\n0,100,200\n"), testing::ElementsAre(" 0 100 200 -"));
}

TEST(TrackTable, TakesTheUnitOfTimeFromAnySpellingOfTheName) {
  for (const auto& [name, value] :
       {std::pair("timeMs", "20"), {"TimestampMS", "20"}, {"time_us", "20000"}, {"timestamp_ns", "2e7"}}) {
    EXPECT_THAT(*ReadTrackRows(fmt::format("{},x,y\n{},1,2\n", name, value)), testing::ElementsAre(" 0.02 1 2 -"));
  }
}

TEST(TrackTable, TakesVisibilityAsText) {
  EXPECT_THAT(*ReadTrackRows("t,x,y,visible\n0,1,2,True\n1,1,2,FALSE\n2,1,2,no\n3,1,2,\n"),
              testing::ElementsAre(" 0 1 2 -", " 1 nan nan -", " 2 nan nan -", " 3 1 2 -"));
}

TEST(TrackTable, SaysWhenItWouldHaveToReadAPipeTwice) {
  std::array<int, 2> ends;
  ASSERT_EQ(pipe(ends.data()), 0);
  constexpr std::string_view kText = "t,x,y,z\n0,1,2,3\n";
  EXPECT_EQ(write(ends[1], kText.data(), kText.size()), std::ssize(kText));
  close(ends[1]);
  EXPECT_THAT(TrackTable::Open(fmt::format("/dev/fd/{}", ends[0]), {}).status(),
              StatusIs(absl::StatusCode::kInvalidArgument, "save it as a file"));
  close(ends[0]);
}

TEST(TrackTable, LeavesOutARowOfSums) {
  EXPECT_THAT(*ReadTrackRows("track,t,x,y\na,1,2,3\ntotal spin,1,2,3\nTOTAL:,2,4,6\n"),
              testing::ElementsAre("a 1 2 3 -", "total spin 1 2 3 -"));
}

TEST(TrackTable, NamesWhatIsWrong) {
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  EXPECT_THAT(ReadTrackRows("frame,x,y\n5,1,2\n"), StatusIs(kInvalid, "TrackTableOptions::frames_per_second"));
  EXPECT_THAT(ReadTrackRows("t,x,y\n0,1,2\n1,left,2\n"), StatusIs(kInvalid, "line 3"));
  std::string mixed = "t,x,y,z\n";
  for (int i = 0; i < 200; ++i) mixed += "0,1,2,\n";
  EXPECT_THAT(ReadTrackRows(mixed + "0,1,2,3\n"), StatusIs(kInvalid, "separate files"));
}

TEST(TrackTable, UsesARowOfUnits) {
  EXPECT_THAT(*ReadTrackRows("t,x,y\n-,-,-\n0,1,2\n-,-,-\n"), testing::ElementsAre(" 0 1 2 -", " nan nan nan -"));
  EXPECT_THAT(*ReadTrackRows("track,t,x,y,z\n-,ms,cm,cm,[ft]\na,20,100,200,10\ntrack,t,x,y,z\n-,ms,cm,cm,[ft]\n"),
              testing::ElementsAre("a 0.02 1 2 3.05"));
  EXPECT_THAT(ReadTrackRows("t,x,y\nframes,px,px\n1,2,3\n"),
              StatusIs(absl::StatusCode::kInvalidArgument, "TrackTableOptions::frames_per_second"));
}

TEST(TrackTable, PrefersAnExactName) {
  EXPECT_THAT(*ReadTrackRows("T,t,X_,x,y\n9,1,9,2,3\n"), testing::ElementsAre(" 1 2 3 -"));
}

TEST(TrackTable, KnowsHowDetectorsMarkAnUnseenBall) {
  for (const char* table :
       {"Frame,Visibility,X,Y\n0,1,300,200\n1,0,0,0\n2,0,5,5\n",
        "file name,visibility,x-coordinate,y-coordinate\n0000.jpg,3,300,200\n0001.jpg,0\n0002.jpg,0\n",
        "frame_id,x,y,conf\n0,300,200,0.4\n1,290,190,0\n2,280,180,0.0\n", "frame,x,y\n0,300,200\n1,0,0\n2,0,0\n",
        "frame,x,y\n0,300,200\n1,-1,-1\n2,-1,-1\n"}) {
    EXPECT_THAT(ReadTrackRows(table, {.frames_per_second = 10}).value(),
                testing::ElementsAre(" 0 300 200 -", " 0.1 nan nan -", " 0.2 nan nan -"))
        << table;
  }
  EXPECT_THAT(*ReadTrackRows("t,x,y\n0,9,9\n0.1,0,0\n"), testing::ElementsAre(" 0 9 9 -", " 0.1 0 0 -"));
}

// A ball that bounces, at 50 samples a second: in metres with three axes, and else in pixels.
std::string TossRows(const std::string& track, double time_scale, double scale, bool has_z, int rows = 50) {
  std::string text;
  for (int i = 0; i < rows; ++i) {
    const double t = i / 50.0, height = 1.3 - 4.9 * std::pow(std::fmod(t, 0.6) - 0.3, 2);
    text += fmt::format("{},{},{},{},{}\n", track, t * time_scale, 0.5 * t * scale, height * scale, has_z ? scale : 0);
  }
  return text;
}

TEST(TrackTable, RefusesWrongUnitsUnlessTrusted) {
  const std::string header = "track,t,x,y,z\n", good = TossRows("a", 1, 100, false, 2000);
  EXPECT_OK(ReadTrackRows(header + good));
  EXPECT_OK(ReadTrackRows(header + TossRows("a", 1, 1, true)));
  for (const auto& [rows, cause] : std::vector<std::pair<std::string, std::string>>{
           {TossRows("a", 1e3, 100, false), "a second or more apart"},
           {TossRows("a", 50, 100, false), "a second or more apart"},
           {good + TossRows("b", 1e3, 100, false), "a second or more apart"},
           {TossRows("a", 1e-3, 100, false), "tenth of a millisecond"},
           {TossRows("a", 1, 0.5, false), "not pixels"},
           {TossRows("a", 1, 1000, true), "too fast"},
           {TossRows("a", 1, 100, true), "too fast"},
           {TossRows("a", 1, 3.281, true), "too fast"},
           {TossRows("a", 1, 0.001, true), "too little"}}) {
    const ScratchFolder folder;
    WriteFile(folder / "tracks.csv", header + rows);
    EXPECT_THAT(TrackTable::Open(folder / "tracks.csv", {}).status(),
                StatusIs(absl::StatusCode::kInvalidArgument, cause))
        << rows.substr(0, 80);
    EXPECT_OK(ReadTrackRows(header + rows, {.trust_units = true}));
  }
}

}  // namespace
}  // namespace fovea
