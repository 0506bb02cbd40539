// Small tables in the layouts that eye trackers' programs write.
#include <algorithm>

#include "src/table/gaze/gaze_table.h"
#include "tests/support/files.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;  // Of a row: start, length, x, y, observer.
using testing::HasSubstr;

// Bars stand for tabs.
absl::StatusOr<std::vector<GazeTable>> ReadExport(std::string text, const GazeFormat& format = {},
                                                  const std::string& name = "export.txt") {
  std::ranges::replace(text, '|', '\t');
  const ScratchFolder folder;
  WriteFile(folder / name, text);
  ObserverNumbers observers;
  return ReadGazeTables(folder / name, format, {}, observers);
}

TEST(GazeExports, UseARowOfUnits) {
  ASSERT_OK_AND_ASSIGN(auto tables, ReadExport("who,start,end,x,y\nid,[s],(ms),%,%\nP1,1.5,1700,25,50\n"));
  EXPECT_EQ(tables[0].units, GazeUnits::kFractions);
  EXPECT_THAT(tables[0].stimuli[""].rows, ElementsAre(FieldsAre(1'500'000, 200'000, 0.25, 0.5, 0)));
  EXPECT_THAT(ReadExport("t,x,y\nms,deg,deg\n1,2,3\n"), StatusIs(absl::StatusCode::kInvalidArgument, "not in pixels"));
}

constexpr char kVideoReport[] =
    "RECORDING_SESSION_LABEL|TRIAL_INDEX|Trial_Index_|image|CURRENT_FIX_START|CURRENT_FIX_DURATION|CURRENT_FIX_X|"
    "CURRENT_FIX_Y|VIDEO_FRAME_INDEX_START|VIDEO_FRAME_INDEX_END|VIDEO_NAME_START|VIDEO_NAME_END\n"
    "P1|1|1|cue.png|100|300|1|1|.|.|.|.\n"
    "P1|1|1|cue.png|900|200|2|2|.|3|.|a.mp4\n"
    "P1|1|1|cue.png|1200|400|3|3|6|16|a.mp4|a.mp4\n"
    "P1|1|1|cue.png|1700|200|4|4|19|.|a.mp4|.\n";

TEST(DataViewer, GivesVideosTheirFramesAndStillsTheRest) {
  ASSERT_OK_AND_ASSIGN(auto tables, ReadExport(kVideoReport));
  ASSERT_EQ(tables.size(), 2);
  EXPECT_EQ(tables[0].clock, GazeClock::kFrames);
  // Frames 1 to 3, 6 to 16, and from 19 for 200 ms at 25 a second, all counted from 1.
  EXPECT_THAT(tables[0].stimuli["a.mp4"].rows,
              ElementsAre(FieldsAre(-2, 5, 2, 2, 0), FieldsAre(5, 11, 3, 3, 0), FieldsAre(18, 6, 4, 4, 0)));
  EXPECT_THAT(tables[0].note_for_videos, HasSubstr("count from 1"));
  EXPECT_THAT(tables[1].stimuli["cue.png"].rows, ElementsAre(FieldsAre(100'000, 300'000, 1, 1, 0)));

  ASSERT_OK_AND_ASSIGN(tables, ReadExport(kVideoReport + std::string("P2|1|1|cue.png|50|80|5|5|0|2|a.mp4|a.mp4\n")));
  EXPECT_THAT(tables[0].stimuli["a.mp4"].rows[1], FieldsAre(6, 11, 3, 3, 0));
  ASSERT_OK_AND_ASSIGN(tables, ReadExport(kVideoReport, {.first_frame = 0}));
  EXPECT_THAT(tables[0].stimuli["a.mp4"].rows[1], FieldsAre(6, 11, 3, 3, 0));
}

TEST(DataViewer, IgnoresVideoColumnsThatAreEmpty) {
  ASSERT_OK_AND_ASSIGN(auto tables, ReadExport("TIMESTAMP|RIGHT_GAZE_X|RIGHT_GAZE_Y|RIGHT_IN_BLINK|VIDEO_FRAME_INDEX|"
                                               "VIDEO_NAME\n7|10|20|0|.|.\n"));
  ASSERT_EQ(tables.size(), 1);
  EXPECT_THAT(tables[0].stimuli[""].rows, ElementsAre(FieldsAre(7000, 0, 10, 20, 0)));
}

constexpr char kProLabFixations[] =
    "Recording timestamp|Sensor|Event|Gaze point X|Gaze point Y|Presented Media name|Eye movement type|"
    "Gaze event duration|Eye movement type index|Fixation point X|Fixation point Y|Fixation point X (MCSnorm)\n"
    "1000||ImageStimulusStart||||Saccade|8|1\n"
    "2000|Eye Tracker||11|21|a.png|Fixation|24|1|10|20|0,1\n"
    "10000|Eye Tracker||9|19|a.png|Fixation|24|1|10|20|0,1\n"
    "11000|Mouse||||a.png|Fixation|24|1|10|20|0,1\n"
    "18000|Eye Tracker||10|20|a.png|Fixation|24|1|10|20|0,1\n"
    "26000|Eye Tracker||30|30|a.png|Saccade|8|2\n"
    "34000|Eye Tracker||50|60|a.png|Fixation|8|2|50|60|0,5\n";

TEST(ProLab, CountsEachFixationOnce) {
  const auto once_each = ElementsAre(FieldsAre(1000, 16'000, 10, 20, 0), FieldsAre(33'000, 0, 50, 60, 0));
  ASSERT_OK_AND_ASSIGN(auto tables, ReadExport(kProLabFixations));
  ASSERT_EQ(tables.size(), 2);
  EXPECT_EQ(tables[0].use, GazeUse::kVideos);
  EXPECT_THAT(tables[0].stimuli["a.png"].rows, testing::SizeIs(5));
  EXPECT_THAT(tables[0].note_for_videos, HasSubstr("taken to be in microseconds"));
  EXPECT_EQ(tables[1].use, GazeUse::kStills);
  EXPECT_THAT(tables[1].stimuli["a.png"].rows, once_each);

  ASSERT_OK_AND_ASSIGN(
      tables,
      ReadExport(kProLabFixations,
                 {.columns = {.x = "Fixation point X", .y = "Fixation point Y", .duration = "Gaze event duration"}}));
  ASSERT_EQ(tables.size(), 1);
  EXPECT_THAT(tables[0].stimuli["a.png"].rows, once_each);
}

TEST(Smi, ReadsSamplesAndTheMessagesThatNameTheirStimuli) {
  ASSERT_OK_AND_ASSIGN(auto tables, ReadExport("## [iView]\n## Calibration Area:|1680|1050\n##\n"
                                               "Time|Type|Trial|L Dia X [px]|L POR X [px]|L POR Y [px]|R POR X [px]|"
                                               "R POR Y [px]|Frame|L Event Info|R Event Info\n"
                                               "1000|SMP|1|9|5|5|5|5|-1|-|-\n"
                                               "4000|MSG|1|# Message: my cat.jpg\n"
                                               "5000|SMP|1|9|100.00|200.00|110.00|220.00|-1|-|-\n"
                                               "9000|SMP|1|0|0.00|0.00|110.00|220.00|-1|-|-\n"
                                               "13000|SMP|1|0|7.00|900.00|7.00|900.00|-1|Blink|Blink\n"));
  EXPECT_THAT(tables[0].screen, testing::Optional(FieldsAre(1680, 1050)));
  EXPECT_THAT(tables[0].stimuli["my cat.jpg"].rows,
              ElementsAre(FieldsAre(0, 0, 105, 210, 0), FieldsAre(4000, 0, 110, 220, 0)));
  EXPECT_EQ(tables[0].stimuli["my cat.jpg"].lost, 1);
  EXPECT_EQ(tables[0].between_stimuli, 1);
}

TEST(Pupil, TakesConfidenceForValidityAndFractionsFromBelow) {
  constexpr char kPositions[] =
      "gaze_timestamp,world_index,confidence,norm_pos_x,norm_pos_y\n81.5,0,0.93,0.25,0.75\n81.6,1,0.4,0.9,0.1\n";
  for (const std::string valid : {"", "confidence"}) {
    ASSERT_OK_AND_ASSIGN(auto tables, ReadExport(kPositions, {.columns = {.valid = valid}}));
    EXPECT_EQ(tables[0].units, GazeUnits::kFractions);
    EXPECT_EQ(tables[0].origin, GazeOrigin::kBottomLeft);
    EXPECT_THAT(tables[0].stimuli[""].rows, ElementsAre(FieldsAre(0, 0, 0.25, 0.75, 0)));
  }
  ASSERT_OK_AND_ASSIGN(auto lenient, ReadExport(kPositions, {.min_confidence = 0.3}));
  EXPECT_THAT(lenient[0].stimuli[""].rows, testing::SizeIs(2));
  ASSERT_OK_AND_ASSIGN(auto ratings, ReadExport("frame,x,y,confidence\n0,1,2,5\n1,1,2,high\n"));
  EXPECT_THAT(ratings[0].stimuli[""].rows, testing::SizeIs(2));
}

TEST(Pupil, CountsAFixationOnASurfaceOnceAndDoesNotTakeTheWorldCamerasFrames) {
  ASSERT_OK_AND_ASSIGN(auto tables,
                       ReadExport("world_index,fixation_id,start_timestamp,duration,norm_pos_x,norm_pos_y,on_surf\n"
                                  "4,1,2.5,120,0.5,0.25,True\n5,1,2.5,120,0.51,0.25,True\n"));
  EXPECT_THAT(tables[0].stimuli[""].rows, ElementsAre(FieldsAre(2'500'000, 120'000, 0.5, 0.25, 0)));
  EXPECT_THAT(tables[0].timing_status, StatusIs(absl::StatusCode::kInvalidArgument, "GazeColumnNames::onset"));
}

constexpr char kBinocularAsc[] =
    "** CONVERTED FROM p1.edf\nMSG|10 !CAL eye check box\n|  -63     7   -44     4\n"
    "MSG|20 DISPLAY_COORDS 0 0 799 599\nMSG|90 TRIALID first\n"
    "START|100 |LEFT|RIGHT|SAMPLES|EVENTS\nSAMPLES|GAZE|LEFT|RIGHT|RATE| 500.00\n"
    "100|  10.0|  20.0| 900.0|  30.0|  40.0| 900.0|.....\n"
    "SBLINK L 102\n102|  10.0| 590.0|  90.0|  30.0|  40.0| 900.0|.....\n"
    "104|   .|   .|    0.0|   .|   .|    0.0|.C.C.\nEBLINK L 102|104|4\n"
    "MSG|107 3 SHOW\n106|  50.0|  60.0| 900.0|  50.0|  60.0| 900.0|.....\n"
    "EFIX L   100|106|8|  10.0|  20.0|  900\nEFIX R   102|106|6|  30.0|  40.0|  900\n"
    "END|108 |SAMPLES|EVENTS\nMSG|109 !V TRIAL_VAR shown my cat\n";

TEST(EyelinkAsc, AveragesTheOpenEyesAndJoinsTheirFixations) {
  ASSERT_OK_AND_ASSIGN(auto tables, ReadExport(kBinocularAsc, {}, "p1.ASC"));
  ASSERT_EQ(tables.size(), 2);
  EXPECT_THAT(tables[0].screen, testing::Optional(FieldsAre(800, 600)));
  EXPECT_THAT(tables[0].stimuli[""].rows,
              ElementsAre(FieldsAre(0, 0, 20, 30, 0), FieldsAre(2000, 0, 30, 40, 0), FieldsAre(6000, 0, 50, 60, 0)));
  EXPECT_EQ(tables[0].stimuli[""].lost, 1);
  EXPECT_THAT(tables[0].timing_status, StatusIs(absl::StatusCode::kInvalidArgument, "GazeFormat::onset_message"));
  EXPECT_EQ(tables[1].use, GazeUse::kStills);
  EXPECT_THAT(tables[1].stimuli[""].rows, ElementsAre(FieldsAre(0, 6500, 20, 30, 0)));
}

TEST(EyelinkAsc, TakesOneEyeAVariableAndAMessageWithItsOffset) {
  const GazeFormat format{.columns = {.stimulus = "shown"}, .eye = Eye::kLeft, .onset_message = "SHOW"};
  ASSERT_OK_AND_ASSIGN(auto tables, ReadExport(kBinocularAsc, format, "p1.asc"));
  EXPECT_OK(tables[0].timing_status);
  EXPECT_THAT(tables[0].stimuli["my cat"].rows,
              ElementsAre(FieldsAre(-4000, 0, 10, 20, 0), FieldsAre(2000, 0, 50, 60, 0)));
}

TEST(EyelinkAsc, PlacesEventsOnThePicturesThatTheirTrialsLoaded) {
  ASSERT_OK_AND_ASSIGN(auto tables, ReadExport("MSG|1 GAZE_COORDS 0.00 0.00 800.00 600.00\r\n"
                                               "START|1000 |RIGHT|EVENTS\r\nMSG|1001 TRIALID 1\r\n"
                                               "EFIX R 1010|1200|192|400.0|300.0|900\r\n"
                                               "MSG|1300 !V IMGLOAD CENTER pics/a b.png 400 300 400 200\r\n"
                                               "EFIX R 1400|1600|202|300.0|250.0|900\r\nMSG|1700 !V CLEAR 0 0 0\r\n"
                                               "EFIX R 1800|1900|102|1.0|1.0|900\r\nEND|2000\r\n"
                                               "MSG|2900 TRIALID 2\r\nSTART|3000 |RIGHT|EVENTS\r\n"
                                               "EFIX R 3010|3200|192|600.0|150.0|900\r\nEND|4000\r\n"
                                               "MSG|4001 !V IMGLOAD FILL c.png\r\n",
                                               {}, "p1.asc"));
  ASSERT_EQ(tables.size(), 1);
  EXPECT_EQ(tables[0].space, GazeSpace::kPictureFractions);
  EXPECT_THAT(tables[0].stimuli["pics/a b.png"].rows, ElementsAre(FieldsAre(100'000, 200'500, 0.25, 0.25, 0)));
  EXPECT_THAT(tables[0].stimuli["c.png"].rows, ElementsAre(FieldsAre(10'000, 190'500, 0.75, 0.25, 0)));
}

TEST(EyelinkAsc, GivesAVideoItsMarkedFrames) {
  ASSERT_OK_AND_ASSIGN(auto tables, ReadExport("START|0 |LEFT|SAMPLES\n10|1.0|1.0|9.0|...\n"
                                               "MSG|100 0 !V VFRAME 1 80 60 v.mp4\n110|90.0|80.0|9.0|...\n"
                                               "MSG|145 5 !V VFRAME 2 80 60 v.mp4\n142|91.0|81.0|9.0|...\n"
                                               "179|92.0|82.0|9.0|...\n181|1.0|1.0|9.0|...\n182|1",
                                               {}, "p1.asc"));
  EXPECT_EQ(tables[0].space, GazeSpace::kPicturePixels);
  EXPECT_THAT(tables[0].stimuli["v.mp4"].rows,
              ElementsAre(FieldsAre(0, 0, 10, 20, 0), FieldsAre(1, 0, 11, 21, 0), FieldsAre(1, 0, 12, 22, 0)));
}

TEST(EyelinkAsc, SaysWhyItCannotBeRead) {
  for (const auto& [text, cause] : {std::pair{"START|1 |LEFT\nSAMPLES|HREF|LEFT\n", "line 2: its positions are HREF"},
                                    {"1|2.0|3.0|4.0\n", "START line"},
                                    {"START|9 |LEFT\nEND|10\nSTART|1 |LEFT\n", "runs backwards"}}) {
    EXPECT_THAT(ReadExport(text, {}, "p1.asc"), StatusIs(absl::StatusCode::kInvalidArgument, cause));
  }
}

}  // namespace
}  // namespace fovea
