#include "fovea/table/track_table.h"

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

TEST(TrackTable, TakesVisibilityInWords) {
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
  EXPECT_THAT(ReadTrackRows("frame,x,y\n5,1,2\n"), StatusIs(kInvalid, "--fps"));
  EXPECT_THAT(ReadTrackRows("t,x,y\n0,1,2\n1,left,2\n"), StatusIs(kInvalid, "line 3"));
  std::string mixed = "t,x,y,z\n";
  for (int i = 0; i < 200; ++i) mixed += "0,1,2,\n";
  EXPECT_THAT(ReadTrackRows(mixed + "0,1,2,3\n"), StatusIs(kInvalid, "separate files"));
}

}  // namespace
}  // namespace fovea
