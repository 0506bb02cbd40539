#include "src/table/gaze/gaze_table.h"

#include <algorithm>

#include "tests/support/files.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;  // Of a row: start, length, x, y, observer.

constexpr absl::StatusCode kRefused = absl::StatusCode::kInvalidArgument;

// Bars stand for tabs.
absl::StatusOr<GazeTable> ReadGaze(std::string text, const GazeFormat& format = {}) {
  std::ranges::replace(text, '|', '\t');
  const ScratchFolder folder;
  WriteFile(folder / "gaze.txt", text);
  ObserverNumbers observers;
  FOVEA_ASSIGN_OR_RETURN(std::vector<GazeTable> readings, ReadGazeTables(folder / "gaze.txt", format, {}, observers));
  return std::move(readings.front());
}

TEST(GazeTable, ReadsColumnsThatTheUserNames) {
  const GazeFormat format{
      .columns =
          {.x = "h", .y = "v", .frame = "from", .end = "to", .observer = "who", .stimulus = "what", .valid = "ok"},
      .first_frame = 1};
  ASSERT_OK_AND_ASSIGN(GazeTable table, ReadGaze("who,what,from,to,h,v,ok\nP02,a,1,3,5,6,1\nP01,b,4,4,7,8,TRUE\n"
                                                 "P01,b,5,6,0,0,0\nP01,b,7,8,-32768,-32768,1\n",
                                                 format));
  EXPECT_EQ(table.clock, GazeClock::kFrames);
  EXPECT_THAT(table.stimuli["a"].rows, ElementsAre(FieldsAre(0, 3, 5, 6, 0)));
  EXPECT_THAT(table.stimuli["b"].rows, ElementsAre(FieldsAre(3, 1, 7, 8, 1)));
  EXPECT_EQ(table.stimuli["b"].lost, 2);
}

TEST(GazeTable, TakesUnitsFromTheHeaderOrTheUserAndNeverGuesses) {
  ASSERT_OK_AND_ASSIGN(GazeTable named, ReadGaze("Time (s),duration_ms,x,y\n1.5,200,1,2\n"));
  EXPECT_THAT(named.stimuli[""].rows, ElementsAre(FieldsAre(1'500'000, 200'000, 1, 2, 0)));
  ASSERT_OK_AND_ASSIGN(GazeTable given, ReadGaze("t,x,y\n40,1,2\n", {.time_unit = TimeUnit::kMilliseconds}));
  EXPECT_THAT(given.stimuli[""].rows, ElementsAre(FieldsAre(40'000, 0, 1, 2, 0)));
  ASSERT_OK_AND_ASSIGN(const GazeTable unsaid, ReadGaze("t,x,y\n40,1,2\n"));
  EXPECT_THAT(unsaid.timing_status, StatusIs(kRefused, "GazeFormat::time_unit"));
}

TEST(GazeTable, RefusesColumnsThatCannotBeMeant) {
  EXPECT_THAT(ReadGaze("frame,x,y\n0.5,1,2\n"), StatusIs(kRefused, "not a whole number"));
  EXPECT_THAT(ReadGaze("start_ms,end_ms,x,y\n500,200,1,2\n"), StatusIs(kRefused, "ends before it starts"));
  EXPECT_THAT(ReadGaze("frame,x [deg],y [deg]\n0,1,2\n"), StatusIs(kRefused, "not in pixels"));
  EXPECT_THAT(ReadGaze("frame,x,y\n0,1,2\n", {.columns = {.observer = "who"}}),
              StatusIs(kRefused, "GazeColumnNames::observer"));
}

TEST(GazeTable, AlignsEachPresentationToItsFirstRow) {
  ASSERT_OK_AND_ASSIGN(GazeTable table,
                       ReadGaze("observer,clip,t_us,x,y\nP01,a,100,,\nP02,a,700,1,1\nP01,a,110,2,2\nP01,b,200,3,3\n"
                                "P01,,250,0,0\nP01,b,300,4,4\n",
                                {.onset = OnsetRule::kFirstRow}));
  EXPECT_THAT(table.stimuli["a"].rows, ElementsAre(FieldsAre(0, 0, 1, 1, 1), FieldsAre(10, 0, 2, 2, 0)));
  EXPECT_THAT(table.stimuli["b"].rows, ElementsAre(FieldsAre(0, 0, 3, 3, 0), FieldsAre(0, 0, 4, 4, 0)));
}

constexpr char kTobiiHeader[] =
    "Recording timestamp|Sensor|Participant name|Event|Gaze point X|Gaze point Y|Gaze point X (MCSnorm)|"
    "Gaze point Y (MCSnorm)|Presented Media name|Presented Media width|Presented Media height|"
    "Presented Media position X (DACSpx)|Presented Media position Y (DACSpx)\n";

TEST(TobiiPreset, SplitsViewersAndStimuliAtTheirStartEvents) {
  ASSERT_OK_AND_ASSIGN(GazeTable table, ReadGaze(std::string(kTobiiHeader) +
                                                 "4990000|Eye Tracker|P01||5|5\n"
                                                 "5000000||P01|VideoStimulusStart\n"
                                                 "5002000|Eye Tracker|P01||500|500|0,25|0,5|a.mp4|800|600|300|200\n"
                                                 "5003000|Mouse|P01||||||a.mp4|800|600|300|200\n"
                                                 "5010000|Eye Tracker|P01||||||a.mp4|800|600|300|200\n"
                                                 "5018000|Eye Tracker|P01||100|500|||a.mp4|800|600|300|200\n"
                                                 "6000000||P01|VideoStimulusEnd\n"
                                                 "6000000||P01|ImageStimulusStart\n"
                                                 "6004000|Eye Tracker|P01||50|25|0,5|0,25|b.png|100|100|0|0\n"
                                                 "9000000||P02|VideoStimulusStart\n"
                                                 "9008000|Eye Tracker|P02||700|350|0,5|0,25|a.mp4|800|600|300|200\n"));
  EXPECT_EQ(table.space, GazeSpace::kPictureFractions);
  EXPECT_THAT(table.stimuli["a.mp4"].rows,
              ElementsAre(FieldsAre(2000, 0, 0.25, 0.5, 0), FieldsAre(18000, 0, -0.25, 0.5, 0),
                          FieldsAre(8000, 0, 0.5, 0.25, 1)));
  EXPECT_EQ(table.stimuli["a.mp4"].lost, 1);
  EXPECT_THAT(table.stimuli["b.png"].rows, ElementsAre(FieldsAre(4000, 0, 0.5, 0.25, 0)));
  EXPECT_EQ(table.between_stimuli, 1);
}

TEST(TobiiPreset, ReadsMillisecondsAndUnitsInSquareBrackets) {
  for (const std::string unit : {"", " [ms]"}) {
    ASSERT_OK_AND_ASSIGN(GazeTable table,
                         ReadGaze("Recording timestamp" + unit +
                                  "|Event|Gaze point X [DACS px]|Gaze point Y [DACS px]|Gaze point X [MCS norm]|"
                                  "Gaze point Y [MCS norm]|Presented Stimulus name\n"
                                  "500|VideoStimulusStart\n503||9|9|0.5|0.75|a\n511||9|9|0.25|1|a\n"));
    EXPECT_THAT(table.stimuli["a"].rows,
                ElementsAre(FieldsAre(3000, 0, 0.5, 0.75, 0), FieldsAre(11000, 0, 0.25, 1, 0)));
  }
}

TEST(TobiiPreset, DoesNotLendOneStimulusTheOnsetOfAnother) {
  ASSERT_OK_AND_ASSIGN(GazeTable table,
                       ReadGaze(std::string(kTobiiHeader) + "1000||P01|VideoStimulusStart\n"
                                                            "1008|Eye Tracker|P01||5|5|||a.mp4|800|600|0|0\n"
                                                            "1016|Eye Tracker|P01||5|5|||b.mp4|800|600|0|0\n"));
  EXPECT_OK(table.stimuli["a.mp4"].onset_status);
  EXPECT_THAT(table.stimuli["b.mp4"].onset_status,
              StatusIs(kRefused, "line 4: the trial that starts here has no stim"));
}

constexpr char kSampleReport[] =
    "RECORDING_SESSION_LABEL|TRIAL_INDEX|video|TIMESTAMP|LEFT_GAZE_X|LEFT_GAZE_Y|LEFT_IN_BLINK|RIGHT_GAZE_X|"
    "RIGHT_GAZE_Y|RIGHT_IN_BLINK|SAMPLE_MESSAGE\n"
    "P01|1|a|81000|1|1|0|1|1|0|SHOW_CROSS\n"
    "P01|1|a|81002|10|20|0|30|40|0|BEEP;SHOW\n"
    "P01|1|a|81004|10|900|1|30|40|0|.\n"
    "P01|1|a|81006|.|.|1|.|.|1|SHOW\n"
    "P01|1|a|81008|10|20|0|.|.|.|.\n"
    "P01|2|b|95000|1|1|0|1|1|0|.\n";

TEST(EyelinkPreset, AlignsSamplesToAMessageAndAveragesTheOpenEyes) {
  ASSERT_OK_AND_ASSIGN(GazeTable table, ReadGaze(kSampleReport, {.onset_message = "SHOW"}));
  const StimulusGaze& gaze = table.stimuli["a"];
  EXPECT_THAT(gaze.rows,
              ElementsAre(FieldsAre(0, 0, 20, 30, 0), FieldsAre(2000, 0, 30, 40, 0), FieldsAre(6000, 0, 10, 20, 0)));
  EXPECT_EQ(gaze.lost, 1);
  EXPECT_EQ(gaze.outside_time, 1);
  EXPECT_OK(gaze.onset_status);
  EXPECT_THAT(table.stimuli["b"].onset_status,
              StatusIs(kRefused, R"(line 7: the trial that starts here has no message "SHOW")"));
}

TEST(EyelinkPreset, ReadsOneEyeIfAsked) {
  ASSERT_OK_AND_ASSIGN(GazeTable table, ReadGaze(kSampleReport, {.eye = Eye::kLeft, .onset_message = "SHOW"}));
  EXPECT_THAT(table.stimuli["a"].rows, ElementsAre(FieldsAre(0, 0, 10, 20, 0), FieldsAre(6000, 0, 10, 20, 0)));
}

TEST(EyelinkPreset, NeedsOnsetsOnlyForVideos) {
  ASSERT_OK_AND_ASSIGN(GazeTable table, ReadGaze(kSampleReport));
  EXPECT_THAT(table.timing_status, StatusIs(kRefused, "GazeColumnNames::onset IP_START_TIME"));
  EXPECT_THAT(table.timing_status.ToString(), testing::Not(testing::HasSubstr("OnsetRule::kZero")));
  EXPECT_THAT(table.stimuli["a"].rows, testing::SizeIs(4));
}

TEST(EyelinkPreset, MovesFixationsFromTheTrialsClockToTheInterestPeriods) {
  ASSERT_OK_AND_ASSIGN(GazeTable table,
                       ReadGaze("RECORDING_SESSION_LABEL|TRIAL_INDEX|image|TRIAL_START_TIME|IP_START_TIME|"
                                "CURRENT_FIX_START|CURRENT_FIX_DURATION|CURRENT_FIX_X|CURRENT_FIX_Y\n"
                                "P01|1|a.png|70000|70500|450|200|512,5|384,0\n"
                                "P01|2|a.png|80000|80300|900|100|1,5|2,5\n",
                                {.columns = {.onset = "IP_START_TIME"}}));
  EXPECT_TRUE(table.fixations);
  EXPECT_EQ(table.space, GazeSpace::kScreenPixels);
  EXPECT_THAT(table.stimuli["a.png"].rows,
              ElementsAre(FieldsAre(-50'000, 200'000, 512.5, 384, 0), FieldsAre(600'000, 100'000, 1.5, 2.5, 0)));
}

}  // namespace
}  // namespace fovea
