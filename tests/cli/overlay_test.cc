#include "client/cli/drawing/overlay.h"

#include <opencv2/imgproc.hpp>

#include "tests/media/reading.h"

namespace fovea {
namespace {

// Returns how the source ended.
absl::Status WriteOverlay(const std::string& input, const std::string& output,
                          const std::function<OverlayMarks(int frame)>& marks) {
  FOVEA_ASSIGN_OR_RETURN(const auto reader, MediaReader::Open(input, {}));
  FOVEA_ASSIGN_OR_RETURN(const auto overlay, OverlayWriter::Open(output, *reader, 1));
  for (int frame = 0;; ++frame) {
    const absl::StatusOr<std::optional<TimedPicture>> next = reader->Next();
    if (!next.ok() || !*next) {
      EXPECT_OK(overlay->Finish());
      return next.status();
    }
    EXPECT_OK(overlay->Write(**next, marks(frame)));
  }
}

OverlayMarks NoMarks(int /*frame*/) { return {}; }

// `centre` is in shares of the picture's width and height.
Map Blob(cv::Point2d centre, double sigma_cells) {
  Map map = Map::zeros(50, 88);
  map(cv::Point(cvFloor(centre.x * map.cols), cvFloor(centre.y * map.rows))) = 1;
  cv::GaussianBlur(map, map, {}, sigma_cells);
  return map;
}

std::string WriteFlat(const std::string& file, const std::string& color, int frames) {
  Ffmpeg({"-f", "lavfi", "-i", "color=s=640x360:c=" + color, "-frames:v", std::to_string(frames), file});
  return file;
}

// Where the first frames of two files of 640x360 differ by more than `levels`.
cv::Mat1b Changed(const std::string& a, const std::string& b, int levels) {
  cv::Mat difference;
  cv::absdiff(DecodeWithFfmpeg(a, {640, 360}, 1).at(0), DecodeWithFfmpeg(b, {640, 360}, 1).at(0), difference);
  cv::cvtColor(difference, difference, cv::COLOR_BGR2GRAY);
  return difference > levels;
}

cv::Point2d Centroid(const cv::Mat1b& mask) {
  const cv::Moments moments = cv::moments(mask, true);
  return {moments.m10 / moments.m00, moments.m01 / moments.m00};
}

class OverlayOfKind : public testing::TestWithParam<const char*> {};

TEST_P(OverlayOfKind, LooksLikeThePlainFile) {
  const ScratchFolder folder;
  const MediaPair pair = WriteMediaKind(GetParam(), folder.path());
  const MediaKind& kind = *std::ranges::find(MediaKinds(), GetParam(), &MediaKind::name);
  const std::string overlay = folder / (kind.still ? "overlay.png" : "overlay.mp4");
  ASSERT_OK(WriteOverlay(pair.file, overlay, NoMarks));
  EXPECT_THAT(Probe(overlay, "v", "stream=width,height,sample_aspect_ratio,pix_fmt"),
              testing::ElementsAre("256", "144", kind.still ? "N/A" : "1:1", kind.still ? "rgb24" : "yuv420p"));
  const std::vector<cv::Mat3b> expected = DecodeWithFfmpeg(pair.plain, {32, 18}, 99);
  const std::vector<cv::Mat3b> shown = DecodeWithFfmpeg(overlay, {32, 18}, 99);
  ASSERT_EQ(shown.size(), expected.size());
  for (size_t i = 0; i < shown.size(); ++i) EXPECT_LT(MeanDifference(shown[i], expected[i]), kind.tolerance + 1) << i;
}

INSTANTIATE_TEST_SUITE_P(Overlay, OverlayOfKind,
                         testing::Values("TurnedRight", "TurnedAndMirrored", "WidePixels", "Hlg", "FullRange", "Bt709",
                                         "Grey", "Yuyv", "Nv12", "AnimatedGif", "SizeChange", "ExifJpeg6"),
                         [](const auto& info) { return info.param; });

TEST(Overlay, PutsEachMarkAtItsPointOnLightAndDark) {
  const ScratchFolder folder;
  const cv::Point2f point(163, 248);  // The middle of the blob's cell.
  const std::vector<OverlayMarks> each = {{.density = Blob({0.25, 0.69}, 3)}, {.gaze = point}, {.fixations = {point}}};
  for (const auto& [color, extension] : {std::pair{"black", ".mp4"}, {"white", ".png"}}) {
    const std::string source = WriteFlat(folder / fmt::format("flat{}", extension), color, 1);
    const std::string overlay = folder / fmt::format("overlay{}", extension);
    for (const OverlayMarks& marks : each) {
      ASSERT_OK(WriteOverlay(source, overlay, [&](int) { return marks; }));
      const cv::Mat1b changed = Changed(source, overlay, marks.density.empty() ? 100 : 20);
      EXPECT_LT(cv::norm(Centroid(changed) - cv::Point2d(point)), 1.5) << color << " " << &marks - each.data();
      EXPECT_THAT(cv::countNonZero(changed), testing::AllOf(testing::Gt(40), testing::Lt(640 * 360 / 20)));
    }
  }
}

TEST(Overlay, DrawsNothingForAFlatMapOrWildValues) {
  const ScratchFolder folder;
  const std::string source = WriteFlat(folder / "flat.png", "gray", 1);
  for (const float density : {0.F, 0.01F, NAN}) {
    const OverlayMarks marks = {Map(50, 88, density), cv::Point2f(NAN, 5), {{1e30F, -1e30F}}};
    ASSERT_OK(WriteOverlay(source, folder / "overlay.png", [&](int) { return marks; }));
    EXPECT_EQ(cv::countNonZero(Changed(source, folder / "overlay.png", 0)), 0);
  }
}

TEST(Overlay, ASteadyRegionKeepsItsColourWhileAPeakElsewhereFlickers) {
  const ScratchFolder folder;
  const auto marks = [](int frame) {
    return OverlayMarks{.density = Map(Blob({0.25, 0.5}, 4) + Blob({0.75, 0.5}, frame % 2 == 0 ? 4 : 2.5))};
  };
  ASSERT_OK(WriteOverlay(WriteFlat(folder / "flat.mp4", "gray", 6), folder / "overlay.mp4", marks));
  const std::vector<cv::Mat3b> frames = DecodeWithFfmpeg(folder / "overlay.mp4", {88, 50}, 6);
  const cv::Rect steady(20, 23, 5, 5);
  EXPECT_GT(MeanDifference(frames.at(5)(steady), cv::Mat3b(5, 5, cv::Vec3b::all(128))), 25);
  EXPECT_LT(MeanDifference(frames.at(5)(steady), frames.at(4)(steady)), 6);
}

TEST(Overlay, FitsAPictureOfAnotherShapeBetweenBars) {
  const ScratchFolder folder;
  const std::string wide = WriteFlat(folder / "wide.ts", "white", 2);
  WriteFile(folder / "both.ts", ReadFile(wide) + ReadFile(Convert(wide, "-vf crop=180:180", folder / "square.ts")));
  ASSERT_OK(WriteOverlay(folder / "both.ts", folder / "overlay.mp4",
                         [](int) { return OverlayMarks{.gaze = cv::Point2f(44.5, 44.5)}; }));
  cv::Mat1b last;
  cv::cvtColor(DecodeWithFfmpeg(folder / "overlay.mp4", {640, 360}, 9).back(), last, cv::COLOR_BGR2GRAY);
  const cv::Rect picture(140, 0, 360, 360);
  EXPECT_EQ(cv::boundingRect(last > 128), picture);
  EXPECT_LT(cv::norm(Centroid(last(picture) < 128) - cv::Point2d(89.5, 89.5)), 1.5);
}

TEST(Overlay, OfATruncatedSourceIsWholeAndHasSound) {
  const ScratchFolder folder;
  const std::string source = Convert(SamplePath("realshort.mp4"), "-c copy", folder / "cut.mkv");
  WriteFile(source, ReadFile(source).substr(0, 60'000));
  EXPECT_TRUE(absl::IsDataLoss(WriteOverlay(source, folder / "overlay.mp4", NoMarks)));
  EXPECT_THAT(ProbeTimes(folder / "overlay.mp4"), TimesNear(ReadAll(source).Times(), 1e-6));
  EXPECT_THAT(Probe(folder / "overlay.mp4", "a", "stream=codec_name"), testing::ElementsAre("aac"));
}

}  // namespace
}  // namespace fovea
