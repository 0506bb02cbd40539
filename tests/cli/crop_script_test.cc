#include "client/cli/reframe/crop_script.h"

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include "client/cli/reframe/ffmpeg_input.h"
#include "fovea/media/reader.h"
#include "tests/support/footage.h"
#include "tests/support/media_kinds.h"
#include "tests/support/process.h"

namespace fovea {
namespace {

const cv::Size kCutSize(72, 128);

// Each frame's window lies far from its neighbours', so that one on the wrong frame shows. Some are smaller.
cv::Rect LeapingWindow(int frame, bool zooms) {
  return {cv::Point(frame * 70 % 180, frame % 3 * 8), zooms && frame % 4 == 1 ? kCutSize / 2 : kCutSize};
}

// Compares what ffmpeg makes of `pair.file` by the script with the plain file's pictures, cut here.
void ExpectFfmpegCutsTheWindows(const std::string& kind, bool zooms = false) {
  SCOPED_TRACE(kind);
  const ScratchFolder folder;
  const MediaPair pair = WriteMediaKind(kind, folder.path());
  const std::unique_ptr<MediaReader> reader = MediaReader::Open(pair.file, {}).value();
  CropScript script;
  std::string filters;
  int frames = 0;
  for (; const std::optional<TimedPicture> timed = reader->Next().value(); ++frames) {
    if (frames == 0) filters = FfmpegInputFilters(pair.file, reader->info(), timed->picture.geometry).value();
    const cv::Size display = timed->picture.geometry.DisplaySize();
    const cv::Rect window = LeapingWindow(frames, zooms);
    const auto scaled = [&](cv::Point point) { return point * display.width / kPlainSize.width; };
    script.Add(frames, display, {scaled(window.tl()), scaled(window.br())});
  }
  std::string cut = Ffmpeg({"-reinit_filter", "0", "-i", pair.file, "-vf", filters + script.Text("").graph, "-fps_mode",
                            "passthrough", "-pix_fmt", "bgr24", "-f", "rawvideo", "-"});
  ASSERT_EQ(cut.size(), size_t{3} * frames * kCutSize.area());
  const std::vector<cv::Mat3b> plain = DecodeWithFfmpeg(pair.plain, kPlainSize, frames);
  for (int i = 0; i < frames; ++i) {
    cv::Mat3b expected;
    cv::resize(plain.at(i)(LeapingWindow(i, zooms)), expected, kCutSize);
    const cv::Mat actual(kCutSize, CV_8UC3, &cut[size_t{3} * i * kCutSize.area()]);
    EXPECT_LT(cv::norm(actual, expected, cv::NORM_L1) / (3 * kCutSize.area()), 4) << "frame " << i;
  }
}

class CropScriptOn : public testing::TestWithParam<std::string> {};

TEST_P(CropScriptOn, CutsEachFramesOwnWindow) { ExpectFfmpegCutsTheWindows(GetParam()); }

INSTANTIATE_TEST_SUITE_P(, CropScriptOn,
                         testing::Values("TurnedRight", "TurnedAndMirrored", "WidePixels", "VariableRate", "ClockJump",
                                         "NoTimeStamps", "SizeChange", "ExifPng", "ExifWebp", "ExifJpeg2", "ExifJpeg5",
                                         "ExifJpeg6"),
                         [](const auto& info) { return info.param; });

TEST(CropScript, ScalesSmallerWindowsToTheUsualSize) { ExpectFfmpegCutsTheWindows("TurnedLeft", /*zooms=*/true); }

TEST(CropScript, OfAnHourInMotionFitsACommandLineAndStillCutsEachWindow) {
  const ScratchFolder folder;
  CropScript script;
  for (int frame = 0; frame < 90'000; ++frame) script.Add(frame, {64, 32}, {frame % 16 * 2, 0, 18, 32});
  const std::string commands = folder / "it's a: [b], c;\\d";
  const CropScript::Files text = script.Text(commands);
  WriteFile(commands, text.commands);
  const std::string cut = Ffmpeg({"-f", "lavfi", "-i", "color=size=64x32,format=gray,geq=X", "-vf", text.graph,
                                  "-frames:v", "40", "-pix_fmt", "gray", "-f", "rawvideo", "-"});
  ASSERT_EQ(cut.size(), 40 * 18 * 32);
  for (int frame = 0; frame < 40; ++frame) EXPECT_EQ(cut[frame * 18 * 32], frame % 16 * 2) << frame;
}

TEST(FfmpegInputFilters, CutWhatAContainerHidesOnlyWhereFfmpegHasNot) {
  const MediaInfo info = {.crop = ContainerCrop{.stored = {64, 32}, .shown = {4, 10, 40, 20}}};
  const std::string filters = FfmpegInputFilters("", info, {.quarter_turns = 1}).value() + "null";
  const auto seen = [](const std::string& graph) {
    return Ffmpeg({"-f", "lavfi", "-i", "testsrc=size=64x32", "-vf", graph, "-frames:v", "1", "-f", "rawvideo", "-"});
  };
  const std::string expected = seen("crop=40:20:4:10,transpose=clock");
  EXPECT_TRUE(seen("transpose=clock," + filters) == expected);
  EXPECT_TRUE(seen("crop=40:20:4:10,transpose=clock," + filters) == expected);
}

TEST(FfmpegInputFilters, RefuseAStillWhoseTurnDoesNotShowInItsShape) {
  const auto filters = FfmpegInputFilters("-", {.still = true}, {.source_size = {4, 2}, .quarter_turns = 2});
  EXPECT_TRUE(absl::IsInvalidArgument(filters.status()));
}

}  // namespace
}  // namespace fovea
