// OpenTimelineIO's own library reads that export in tests/python/test_reframe.py.
#include <absl/strings/str_split.h>
#include <opencv2/imgproc.hpp>

#include "src/render/export/plan_files.h"
#include "src/render/export/timeline.h"
#include "tests/support/process.h"
#include "tests/support/sample_plan.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

class PlanExport : public testing::Test {
 protected:
  static constexpr int kFrames = 16;
  static inline const cv::Size kOutput = {180, 320};

  PlanExport() {
    for (int frame = 0; frame < kFrames; ++frame) times_.push_back(std::chrono::milliseconds(40) * frame);
  }

  absl::StatusOr<std::string> Export(decltype(WriteMlt) write, bool has_sound = false) const {
    std::string text;
    FOVEA_RETURN_IF_ERROR(write(plan_, {file_, kOutput, 25, 1, times_, has_sound}, [&](std::string_view piece) {
      text += piece;
      return absl::OkStatus();
    }));
    return text;
  }

  // Each frame is a texture of its own, so a wrong frame or a shift of a pixel shows.
  void Film(const std::string& filters, bool tag_a_turn = false) {
    std::string pixels;
    for (int frame = 0; frame < kFrames; ++frame) {
      cv::Mat1b cells(18, 32);
      cv::RNG(frame + 1).fill(cells, cv::RNG::UNIFORM, 30, 226);
      cv::resize(cells, frames_.emplace_back(), plan_.source.size, 0, 0, cv::INTER_CUBIC);
      pixels.append(frames_.back().begin(), frames_.back().end());
    }
    const std::string raw = folder_ / "raw", coded = folder_ / "coded.mp4", tagged = folder_ / "tagged.mp4";
    WriteFile(raw, pixels);
    Ffmpeg({"-f",        "rawvideo",    "-pix_fmt", "gray",      "-s",          "320x180", "-i",
            raw,         "-f",          "lavfi",    "-i",        "sine=d=0.64", "-vf",     filters + ",format=yuv420p",
            "-fps_mode", "passthrough", "-preset",  "ultrafast", "-bf",         "2",       "-crf",
            "8",         coded});
    // FFmpeg 5 has only the second way.
    if (tag_a_turn && RunProgram({"ffmpeg", "-display_rotation", "90", "-i", coded, "-c", "copy", tagged}).exit_code) {
      Ffmpeg({"-i", coded, "-c", "copy", "-metadata:s:v", "rotate=90", tagged});
    }
    std::filesystem::rename(tag_a_turn ? tagged : coded, file_);
  }

  std::vector<cv::Mat1b> Melt() {
    WriteFile(folder_ / "a.mlt", Export(WriteMlt, /*has_sound=*/true).value());
    const Outcome melt = RunProgram({"melt", "-silent", folder_ / "a.mlt", "-consumer", "avformat:" + melted_,
                                     "vcodec=rawvideo", "pix_fmt=yuv420p", "acodec=pcm_s16le"});
    EXPECT_EQ(melt.exit_code, 0) << melt.err;
    std::string pixels = Ffmpeg({"-i", melted_, "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "gray", "-"});
    std::vector<cv::Mat1b> shown;
    for (size_t start = 0; start < pixels.size(); start += kOutput.area()) {
      shown.push_back(cv::Mat(kOutput, CV_8U, &pixels[start]).clone());
    }
    return shown;
  }

  // In gray levels, from OpenCV's crop of that frame: the mean of the worst pane.
  double PaneError(const cv::Mat1b& shown, int frame) const {
    double worst = 0;
    for (const Pane& pane : plan_.SegmentAt(frame).PanesAt(frame)) {
      const cv::Rect place = OutputPixels(pane.output, kOutput);
      const double x = pane.source.width / place.width, y = pane.source.height / place.height;
      const cv::Matx23d to_source(x, 0, pane.source.x + (x - 1) / 2, 0, y, pane.source.y + (y - 1) / 2);
      cv::Mat1b expected;
      cv::warpAffine(frames_[frame], expected, to_source, place.size(), cv::INTER_LINEAR | cv::WARP_INVERSE_MAP,
                     cv::BORDER_REPLICATE);
      worst = std::max(worst, cv::norm(shown(place), expected, cv::NORM_L1) / place.area());
    }
    return worst;
  }

  void ExpectTheFraming(const std::vector<cv::Mat1b>& shown) const {
    ASSERT_EQ(shown.size(), kFrames);
    for (int frame = 0; frame < kFrames; ++frame) EXPECT_LT(PaneError(shown[frame], frame), kAlike) << frame;
  }

  static constexpr double kAlike = 6;  // A shift of one of the source's pixels gives 7.

  ScratchFolder folder_;
  EditPlan plan_ = SamplePlan();
  std::string file_ = folder_ / "a&b <c> \"d' 100%d é?x=1#:.mp4";
  const std::string melted_ = folder_ / "melted.nut";
  std::vector<Timestamp> times_;
  std::vector<cv::Mat1b> frames_;
};

TEST_F(PlanExport, ListsEachFramesPanesInWholePixels) {
  times_[13] += std::chrono::microseconds(1234);
  const std::vector<std::string> rows = absl::StrSplit(Export(WritePanesCsv).value(), '\n', absl::SkipEmpty());
  ASSERT_EQ(rows.size(), 1 + 8 + 2 * 4 + 4 + 3);
  EXPECT_EQ(rows[0], "frame,t,shot,layout,x,y,w,h,out_x,out_y,out_w,out_h");
  EXPECT_EQ(rows[1], "0,0.000000,0,window,0,0,101,180,0,0,180,320");
  EXPECT_EQ(rows[6], "5,0.200000,0,window,150,10,91,162,0,0,180,320");
  EXPECT_EQ(rows[12], "9,0.360000,1,stack,160,45,135,120,0,160,180,160");
  EXPECT_EQ(rows[19], "13,0.521234,2,fit,20,130,180,40,18,240,144,32");
}

TEST_F(PlanExport, RefusesWhatItCannotWrite) {
  file_ = "/caf\xE9.mp4";
  EXPECT_THAT(Export(WriteMlt), StatusIs(absl::StatusCode::kInvalidArgument, "rename it"));
  EXPECT_THAT(Export(WriteOtio).value(), testing::HasSubstr("file:///caf%E9.mp4"));
  times_.pop_back();
  for (const auto write : {WriteMlt, WriteOtio, WritePanesCsv}) {
    EXPECT_THAT(Export(write), StatusIs(absl::StatusCode::kInvalidArgument, "the source has 15"));
  }
}

TEST_F(PlanExport, SharesTracksBetweenCaptionsAndKeepsLaterPanesOnTop) {
  EXPECT_EQ(TracksOf(plan_).value().size(), 2);
  std::vector<PlannedPane>& panes = plan_.segments[2].panes;
  panes[1].frames = {13, 14};
  panes.push_back(panes[2]);
  panes.back().frames = {15, 15};  // The second track is free by then, but lies below the caption that this one hides.
  const PaneTracks tracks = TracksOf(plan_).value();
  ASSERT_EQ(tracks.size(), 4);
  EXPECT_EQ(tracks[3].at(0).pane, &panes.back());
}

TEST_F(PlanExport, MeltRendersTheSameFramingWithBackdropAndSound) {
  plan_.segments[0].reason = "a control \x01 and a bad byte \xFF";
  Film("null");
  const std::vector<cv::Mat1b> shown = Melt();
  ASSERT_NO_FATAL_FAILURE(ExpectTheFraming(shown));
  for (const cv::Rect bare : {cv::Rect(0, 0, 180, 106), cv::Rect(0, 276, 180, 44)}) {
    cv::Scalar mean, deviation;
    cv::meanStdDev(shown[14](bare), mean, deviation);
    EXPECT_NEAR(mean[0], 0.55 * 128, 12);
    EXPECT_THAT(deviation[0], testing::AllOf(testing::Gt(3), testing::Lt(20)));  // Unblurred, it is 28.
  }
  std::string sound = Ffmpeg({"-i", melted_, "-ac", "1", "-ar", "8000", "-f", "s16le", "-"});
  const cv::Mat samples(1, static_cast<int>(sound.size() / 2), CV_16S, sound.data());
  EXPECT_NEAR(samples.cols, 0.64 * 8000, 200);
  EXPECT_NEAR(cv::norm(samples) / std::sqrt(samples.cols), 2500,
              600);  // The sine has 2,896, and a centre may lose 3 dB.
}

TEST_F(PlanExport, MeltRendersARotatedAnamorphicSourceOnBlack) {
  plan_.backdrop = Backdrop::kBlack;
  Film("scale=240:180,setsar=4/3,transpose=clock", /*tag_a_turn=*/true);
  const std::vector<cv::Mat1b> shown = Melt();
  ASSERT_NO_FATAL_FAILURE(ExpectTheFraming(shown));
  EXPECT_LT(cv::norm(shown[14].rowRange(0, 106), cv::NORM_INF), 3);
  EXPECT_LT(cv::norm(shown[14].rowRange(274, 320), cv::NORM_INF), 3);
}

TEST_F(PlanExport, MeltKeepsEachFramesFramingAtAVariableRate) {
  for (int frame = 0; frame < kFrames; ++frame) {
    times_[frame] += std::chrono::milliseconds(40) * (2 * (frame >= 3) + 3 * (frame >= 8));
  }
  plan_.source.seconds = 0.84;
  Film("setpts='PTS+2*gte(N,3)+3*gte(N,8)'");
  const std::vector<cv::Mat1b> shown = Melt();
  ASSERT_EQ(shown.size(), 21);
  int frame = 0;
  for (size_t tick = 0; tick < shown.size(); ++tick) {
    while (frame < kFrames && PaneError(shown[tick], frame) >= kAlike) ++frame;  // MLT repeats some, and drops some.
    ASSERT_LT(frame, kFrames) << "no frame has the framing of tick " << tick;
  }
  EXPECT_EQ(frame, kFrames - 1);
}

TEST_F(PlanExport, MeltCutsOnTheRightFrameIfThePictureStartsAfterTheSound) {
  Film("setpts=PTS+1");
  std::vector<cv::Mat1b> shown = Melt();
  if (shown.size() == kFrames + 1) shown.erase(shown.begin());  // The first frame fills the wait.
  ExpectTheFraming(shown);
}

}  // namespace
}  // namespace fovea
