#include "src/motion/shot_detector.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include "tests/support/files.h"
#include "tests/support/footage.h"
#include "tests/support/process.h"

namespace fovea {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const cv::Size kSize(352, 200);
constexpr Timestamp kFrameTime = std::chrono::milliseconds(40);

struct FoundChange {
  int64_t mark, first, last;
};

std::vector<FoundChange> ChangesIn(const std::vector<cv::Mat3b>& pictures, Timestamp frame_time = kFrameTime) {
  ShotDetector detector;
  std::vector<FoundChange> changes;
  for (int i = 0; i < std::ssize(pictures); ++i) {
    const std::optional<ShotSighting> seen = detector.Next(Frame(Picture::FromMat(pictures[i]), i * frame_time));
    if (!seen) continue;
    if (seen->is_new) changes.push_back({.mark = i});
    changes.back().first = seen->first / frame_time;
    changes.back().last = seen->last / frame_time;
  }
  return changes;
}

std::vector<int64_t> Cuts(const std::vector<cv::Mat3b>& pictures, Timestamp frame_time = kFrameTime) {
  std::vector<int64_t> cuts;
  for (const FoundChange& change : ChangesIn(pictures, frame_time)) cuts.push_back(change.mark);
  return cuts;
}

TEST(ShotDetector, FindsEachSplice) {
  std::vector<cv::Mat3b> pictures = DecodeWithFfmpeg(SamplePath("cockatoo.mp4"), kSize, 20);
  for (const cv::Mat3b& picture : DecodeWithFfmpeg(SamplePath("realshort.mp4"), kSize, 20)) pictures.push_back(picture);
  pictures.resize(50, DecodeWithFfmpeg(SamplePath("chelsea.png"), kSize, 1).at(0));
  pictures.resize(60, cv::Mat3b::zeros(kSize));
  pictures.resize(70, pictures[0]);
  EXPECT_THAT(Cuts(pictures), ElementsAre(20, 40, 50, 60));
}

TEST(ShotDetector, FindsASpliceBetweenBlackBars) {
  std::vector<cv::Mat3b> pictures;
  for (const char* name : {"cockatoo.mp4", "realshort.mp4"}) {
    for (const cv::Mat3b& picture : DecodeWithFfmpeg(SamplePath(name), {112, 200}, 10)) {
      cv::copyMakeBorder(picture, pictures.emplace_back(), 0, 0, 120, 120, cv::BORDER_CONSTANT);
    }
  }
  EXPECT_THAT(Cuts(pictures), ElementsAre(10));
}

TEST(ShotDetector, FindsASpliceButNoSubtitleInBarsThatAreNotQuiteBlack) {
  std::vector<cv::Mat3b> pictures;
  for (const char* name : {"cockatoo.mp4", "realshort.mp4"}) {
    for (const cv::Mat3b& picture : DecodeWithFfmpeg(SamplePath(name), {352, 148}, 10)) {
      cv::copyMakeBorder(picture, pictures.emplace_back(), 26, 26, 0, 0, cv::BORDER_CONSTANT, cv::Scalar::all(16));
      if (pictures.size() <= 4 || pictures.size() > 15) continue;
      cv::putText(pictures.back(), "One line, two shots", {95, 192}, cv::FONT_HERSHEY_DUPLEX, 0.5, {250, 250, 250});
    }
  }
  EXPECT_THAT(Cuts(pictures), ElementsAre(10));
}

TEST(ShotDetector, IgnoresAWildHandHeldShot) {
  EXPECT_THAT(Cuts(DecodeWithFfmpeg(SamplePath("cockatoo.mp4"), kSize, 280)), IsEmpty());
}

TEST(ShotDetector, IgnoresAPanAFlashAndAFade) {
  const cv::Mat3b scene = DecodeWithFfmpeg(SamplePath("astronaut.png"), {900, 400}, 1).at(0);
  std::vector<cv::Mat3b> pictures;
  for (int i = 0; i < 40; ++i) {
    const double gain = i == 10 ? 1.6 : std::min(1.0, (42 - i) / 20.0);
    pictures.emplace_back(scene(cv::Rect({12 * i, 100}, kSize)) * gain);
  }
  EXPECT_THAT(Cuts(pictures), IsEmpty());
}

TEST(ShotDetector, IgnoresNoiseInTheDark) {
  cv::RNG random(3);
  std::vector<cv::Mat3b> pictures;
  for (int i = 0; i < 20; ++i) random.fill(pictures.emplace_back(kSize), cv::RNG::UNIFORM, 0, 12);
  EXPECT_THAT(Cuts(pictures), IsEmpty());
}

TEST(ShotDetector, MarksEachKindOfTransitionOnceAndGivesItsExtent) {
  const ScratchFolder folder;
  const std::string film = folder / "film.y4m";
  const std::string fit = "scale=176:100,setsar=1,format=yuv444p,settb=1/25,setpts=N,fps=25";
  for (const auto& [name, frames] : {std::pair("fade", 10),
                                     {"fade", 40},
                                     {"fadeblack", 6},
                                     {"fadeblack", 30},
                                     {"fadewhite", 20},
                                     {"wipeleft", 25},
                                     {"slideup", 15},
                                     {"circleopen", 20}}) {
    SCOPED_TRACE(fmt::format("{} of {} frames", name, frames));
    Ffmpeg({"-y", "-stream_loop", "70", "-i", SamplePath("chelsea.png"), "-i", SamplePath("cockatoo.mp4"),
            "-filter_complex",
            fmt::format("[0]{0}[a];[1:v]{0}[b];[a][b]xfade={1}:offset=0.8:duration={2}", fit, name, frames / 25.0),
            "-frames:v", std::to_string(frames + 35), "-an", film});
    const std::vector<FoundChange> changes = ChangesIn(DecodeWithFfmpeg(film, kSize, frames + 35));
    const int first = 21, last = 19 + frames;
    ASSERT_EQ(changes.size(), 1);
    EXPECT_THAT(changes[0].mark, testing::AllOf(testing::Ge(first), testing::Le(last + 2)));
    EXPECT_NEAR(changes[0].first, first, 2 + frames / 4.0);
    EXPECT_NEAR(changes[0].last, last, 2 + frames / 4.0);
  }
}

TEST(ShotDetector, IgnoresFlashesUpToPureWhite) {
  std::vector<cv::Mat3b> pictures = DecodeWithFfmpeg(SamplePath("cockatoo.mp4"), kSize, 70);
  for (const int i : {10, 11}) pictures[i] *= 2.5;
  pictures[30] += cv::Scalar::all(150);
  for (const int i : {50, 51, 52}) pictures[i] = cv::Vec3b::all(255);
  EXPECT_THAT(Cuts(pictures), IsEmpty());
}

TEST(ShotDetector, IgnoresAWhipPanAndAThingThatCrossesTheLens) {
  const cv::Mat3b scene = DecodeWithFfmpeg(SamplePath("astronaut.png"), {900, 600}, 1).at(0);
  std::vector<cv::Mat3b> pictures;
  int left = 0;
  for (int i = 0; i < 80; ++i) {
    const int step = std::max(64 - 8 * std::abs(i - 20), 0);  // One and a half widths in 0.6 s.
    left += step;
    cv::blur(scene(cv::Rect({left, 100}, kSize)), pictures.emplace_back(), {1 + step / 2, 1});
    cv::ellipse(pictures.back(), {60 * (i - 58), 120}, {230, 300}, 10, 0, 360, {40, 30, 35}, cv::FILLED);
  }
  EXPECT_THAT(Cuts(pictures), IsEmpty());
}

TEST(ShotDetector, FindsACutAfterALongShotAtAnyRate) {
  std::vector<cv::Mat3b> pictures(1500, DecodeWithFfmpeg(SamplePath("chelsea.png"), kSize, 1).at(0));
  pictures.resize(1510, DecodeWithFfmpeg(SamplePath("astronaut.png"), kSize, 1).at(0));
  for (const int milliseconds : {4, 2000}) {
    EXPECT_THAT(Cuts(pictures, std::chrono::milliseconds(milliseconds)), ElementsAre(1500)) << milliseconds;
  }
}

TEST(ShotMarker, JoinsAFadeToTheCutThatItFirstLookedLike) {
  ShotMarker marker;
  const auto next = [&](int frame, const shots::Verdict& verdict) { return marker.Next(frame * kFrameTime, verdict); };
  const auto sighting = [](bool is_new, int first, int last) {
    return ShotSighting{is_new, first * kFrameTime, last * kFrameTime};
  };
  EXPECT_EQ(next(0, {.cut = 1}), std::nullopt);
  EXPECT_EQ(next(1, {.cut = 1}), sighting(true, 1, 1));
  for (int i = 2; i < 6; ++i) EXPECT_EQ(next(i, {}), std::nullopt);
  EXPECT_EQ(next(6, {.due = 1, .since_first = 0.2F, .since_last = -0.04F}), sighting(false, 1, 6));
  EXPECT_EQ(next(7, {.cut = 1, .due = 1, .since_first = 0.24F}), sighting(false, 1, 7));
  EXPECT_EQ(next(8, {.since_first = 0.28F, .since_last = 0.04F}), std::nullopt);
  EXPECT_EQ(next(9, {.cut = 1}), sighting(true, 9, 9));
}

}  // namespace
}  // namespace fovea
