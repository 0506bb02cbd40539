#include "fovea/reframe/plan_file.h"

#include <absl/strings/str_replace.h>

#include "tests/support/files.h"
#include "tests/support/sample_plan.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

class PlanFile : public testing::Test {
 protected:
  absl::StatusOr<EditPlan> Read(std::string_view text) {
    WriteFile(path_, text);
    return ReadEditPlan(path_);
  }

  // The stored plan, with the first `old` replaced.
  absl::StatusOr<EditPlan> ReadEdited(std::string_view old, std::string_view replacement) {
    std::string text = stored_;
    return Read(text.replace(text.find(old), old.size(), replacement));
  }

  static auto Refused(const std::string& message) { return StatusIs(absl::StatusCode::kInvalidArgument, message); }

  ScratchFolder folder_;
  const std::string path_ = folder_ / "a.plan.json";
  const std::string stored_ = ReadFile(FOVEA_FIXTURE_DIR "/plans/format-1.plan.json");
};

TEST_F(PlanFile, OfFormat1Opens) { EXPECT_EQ(Read(stored_).value(), SamplePlan()); }

TEST_F(PlanFile, IsWrittenAsFormat1) { EXPECT_EQ(ToJson(SamplePlan()), stored_); }

TEST_F(PlanFile, KeepsWhatIsRenderedExactAndRoundsTheRest) {
  EditPlan plan = SamplePlan();
  plan.aspect = 0.56251234567891;
  plan.backdrop = Backdrop::kBlack;
  plan.segments[1].panes[1].output = {0, 0.5, 1, 0.5 - 1e-9 / 3};
  plan.segments[2].picture = {640, 360};
  EditPlan unrounded = plan;
  unrounded.segments[0].confidence += 1e-5;
  unrounded.segments[0].last_seconds -= 1e-5;
  EXPECT_EQ(Read(ToJson(unrounded)).value(), plan);
}

TEST_F(PlanFile, OpensAsEditorsAndOtherProgramsSaveIt) {
  EXPECT_EQ(Read("\xEF\xBB\xBF" + absl::StrReplaceAll(stored_, {{"\n", "\r\n"}})).value(), SamplePlan());
  std::string wide = "\xFF\xFE";
  for (const char letter : absl::StrReplaceAll(stored_, {{"ë", "\xEB"}})) wide += {letter, '\0'};
  EXPECT_EQ(Read(wide).value(), SamplePlan());
  EXPECT_EQ(ReadEdited("poster_frame\": 9", "posterFrame\": 9.0").value(), SamplePlan());
  EXPECT_EQ(ReadEdited(R"("output": {"x": 0.0, "y": 0.0, "w": 1.0, "h": 1.0})", R"("output": null)").value(),
            SamplePlan());
  EXPECT_EQ(ReadEdited(R"(, "easing": "EASING_SMOOTH")", "").value(), SamplePlan());
}

TEST_F(PlanFile, NamesThePlaceOfAMistake) {
  EXPECT_THAT(ReadEdited("0.5625,", "0.5625"), Refused(path_ + ": it is not valid JSON: parse error at line 5,"));
  EXPECT_THAT(ReadEdited("\"w\": 81", "\"width\": 81"),
              Refused("segments[0].panes[0].keyframes[2].source.width: there is no such field; those here are x, y,"));
  EXPECT_THAT(ReadEdited("LAYOUT_STACK", "stack"), Refused(R"(segments[1].layout: it is "stack"; give one of "LAY)"));
  EXPECT_THAT(ReadEdited("\"x\": 100", "\"x\": 99.5"), Refused("keyframes[1].source.x: it is 99.5; give a whole"));
  EXPECT_THAT(ReadEdited("\"x\": 100", "\"x\": 4294967396"), Refused("give a smaller number"));
  EXPECT_THAT(ReadEdited("0.5625", "\"9:16\""), Refused("aspect: it is \"9:16\"; give a number"));
  EXPECT_THAT(ReadEdited("\"x\": 100", "\"x\": 100, \"x\": 90"),
              Refused("segments[0].panes[0].keyframes[1].source.x: it is there twice"));
  EXPECT_THAT(ReadEdited("\"x\": 100", "\"x\": 300"), Refused(path_ + ": segments[0].panes[0].keyframes[1].source: x"));
}

TEST_F(PlanFile, RefusesOtherFiles) {
  EXPECT_THAT(Read(R"({"future": true, "version": 2})"), StatusIs(absl::StatusCode::kFailedPrecondition, "upgrade"));
  EXPECT_THAT(Read(R"({"OTIO_SCHEMA": "Timeline.1"})"), Refused("not an edit plan"));
  EXPECT_THAT(Read("[]"), Refused("not an edit plan"));
  EXPECT_THAT(Read(""), Refused("not valid JSON"));
  EXPECT_THAT(Read(std::string(100'000, '[')), Refused("nested too deeply"));
  EXPECT_THAT(Read(std::string("\0\0\0 ftypisom", 12)), Refused("not text; give the .plan.json"));
  std::filesystem::resize_file(path_, 65 << 20);
  EXPECT_THAT(ReadEditPlan(path_), StatusIs(absl::StatusCode::kResourceExhausted, "64 MiB"));
  EXPECT_THAT(ReadEditPlan(folder_ / "none"), StatusIs(absl::StatusCode::kNotFound, "none: cannot open"));
}

TEST(PlanChecks, AllowWhatCanBeRendered) {
  EditPlan plan = SamplePlan();
  plan.segments[0].frames.last = 3;   // Keyframes are left behind on both sides.
  plan.segments[1].frames = {4, 13};  // And a caption.
  plan.segments[2].frames.first = 14;
  plan.segments[2].panes.pop_back();
  plan.segments[1].layout = Layout::kWindow;
  plan.segments[0].panes[0].keyframes[0].source.width = 106;  // 2% and the rounding.
  EXPECT_OK(plan.Validate());
}

TEST(PlanChecks, NameThePlaceAndTheRemedy) {
  const auto expect = [](const std::string& message, const std::function<void(EditPlan&)>& edit) {
    EditPlan plan = SamplePlan();
    edit(plan);
    EXPECT_THAT(std::string(plan.Validate().message()), testing::StartsWith(message));
  };
  expect("segments[1].frames.first: no segment holds frames 6 to 7; start this one at 6, or end the one before at 7",
         [](EditPlan& plan) { plan.segments[0].frames.last = 5; });
  expect("segments[1].frames.first: earlier segments also hold frame 8; start this one at 9",
         [](EditPlan& plan) { plan.segments[0].frames.last = 8; });
  expect("segments[0].frames.first: no segment holds frames 0 to 7",
         [](EditPlan& plan) { plan.segments.erase(plan.segments.begin()); });
  expect("segments[1].frames.last: no segment holds frames 12 to 15", [](EditPlan& plan) { plan.segments.pop_back(); });
  expect("segments[2].frames.last: the source has no frame 2147483647",
         [](EditPlan& plan) { plan.segments[2].frames.last = INT_MAX; });
  expect("segments[1].frames: the last, 7, is before", [](EditPlan& plan) { plan.segments[1].frames.last = 7; });
  expect("segments: there are none", [](EditPlan& plan) { plan.segments.clear(); });
  expect("aspect: it is nan", [](EditPlan& plan) { plan.aspect = NAN; });
  expect("poster_frame: the source has no frame 16", [](EditPlan& plan) { plan.poster_frame = 16; });
  expect("segments[1].confidence: it is inf", [](EditPlan& plan) { plan.segments[1].confidence = INFINITY; });
  expect("segments[1].picture: it is 0x0", [](EditPlan& plan) { plan.segments[1].picture = {}; });
  expect("segments[1].panes[1].output", [](EditPlan& plan) { plan.segments[1].panes[1].output.y = 0.6; });
  expect("segments[1].panes[1].output", [](EditPlan& plan) { plan.segments[1].panes[1].output.width = NAN; });
  expect("segments[1].panes[1].keyframes: there are none",
         [](EditPlan& plan) { plan.segments[1].panes[1].keyframes.clear(); });
  expect("segments[2].panes: none is shown in frame 12",
         [](EditPlan& plan) { plan.segments[2].panes.erase(plan.segments[2].panes.begin()); });
  expect("segments[2].panes: 17 are shown in frames 14 to 15",
         [](EditPlan& plan) { plan.segments[2].panes.resize(18, PlannedPane(plan.segments[2].panes[2])); });

  const auto expect_of_keyframe = [&](const std::string& message, Keyframe keyframe) {
    expect("segments[0].panes[0].keyframes[1]." + message,
           [&](EditPlan& plan) { plan.segments[0].panes[0].keyframes[1] = keyframe; });
  };
  expect_of_keyframe("frame: 0 is not after the keyframe before", {0, {0, 0, 101, 180}});
  expect_of_keyframe("frame: the source has no frame 400", {400, {0, 0, 101, 180}});
  expect_of_keyframe("source: x is 220, so it reaches outside the picture; with w 101, give x from 0 to 219",
                     {4, {220, 0, 101, 180}});
  expect_of_keyframe("source: y is 2147483647", {4, {0, INT_MAX, 101, 180}});
  expect_of_keyframe("source: w is 0", {4, {}});
  expect_of_keyframe("source: 107x180 would be stretched by 6% to fill the pane; give w 101 or another",
                     {4, {0, 0, 107, 180}});
  expect_of_keyframe("source: 90x180 would be stretched by 12% to fill the pane; give w 101 or h 160",
                     {4, {0, 0, 90, 180}});
}

}  // namespace
}  // namespace fovea
