#include "src/talk/talk_detector.h"

#include <gmock/gmock.h>

#include "tests/support/talking_heads.h"

namespace fovea {
namespace {

using ::testing::Each;
using ::testing::Lt;
using Acting = std::function<HeadPose(double)>;

Acting Talks(int seed) {
  return [opening = Syllables(seed)](double seconds) { return HeadPose{.gap = 9 * opening(seconds)}; };
}

double Swing(double seconds, double hertz) { return std::sin(2 * std::numbers::pi * hertz * seconds); }

struct Take {
  std::vector<Acting> heads;
  std::function<std::vector<float>(double start)> sound;
  double rate = 25;
  double seconds = 3;
  int dropped = 0;  // One frame in so many.
};

auto VoiceOf(int seed, double delay = 0) {
  return [=, opening = Syllables(seed)](double start) { return Voice(opening, start - delay, kSoundSamples); };
}

// Each head's mean over the last half.
std::vector<double> MeanTalking(const Take& take) {
  TalkDetector detector(Detail::k704);
  const int frames = cvRound(take.seconds * take.rate);
  std::vector<double> sums(take.heads.size());
  int counted = 0;
  for (int i = 0; i < frames; ++i) {
    if (take.dropped > 0 && i % take.dropped == 1) continue;
    const double seconds = i / take.rate;
    cv::Mat3b picture = PlainWall({640, 160});
    std::vector<TrackedFace> faces;
    for (uint32_t head = 0; head < take.heads.size(); ++head) {
      faces.push_back({head + 1, DrawHead(picture, 160 * static_cast<int>(head), take.heads[head](seconds))});
    }
    detector.Update(Frame(Picture::FromMat(picture), Timestamp(cvRound(seconds * 1e6)), Detail::k704,
                          take.sound ? take.sound(seconds - Seconds(kSoundSpan)) : std::vector<float>()),
                    faces);
    if (i < frames / 2) continue;
    ++counted;
    for (size_t head = 0; head < faces.size(); ++head) sums[head] += faces[head].talking.value();
  }
  for (double& sum : sums) sum /= counted;
  return sums;
}

TEST(TalkDetector, TellsTalkFromNoddingChewingAndSmiling) {
  const std::vector<double> talking =
      MeanTalking({{Talks(1), [](double t) { return HeadPose{.shift = {Swing(t, 0.7), 5 * Swing(t, 2.5)}}; },
                    [](double t) { return HeadPose{.jaw = 3 + 3 * Swing(t, 1.4)}; },
                    [](double t) { return HeadPose{.smile = 3 - 3 * Swing(t, 0.4)}; }}});
  EXPECT_GT(talking[0], 0.7);
  EXPECT_THAT(std::vector(talking.begin() + 1, talking.end()), Each(Lt(0.4)));
}

TEST(TalkDetector, HoldsAtAnyRateAndWithDroppedFrames) {
  const Acting sways = [](double t) { return HeadPose{.shift = {6 * Swing(t, 1.1), 0}}; };
  for (const auto& [rate, dropped] : {std::pair(10.0, 0), {30.0, 3}, {60.0, 0}}) {
    const std::vector<double> talking =
        MeanTalking({.heads = {Talks(2), sways}, .sound = VoiceOf(2), .rate = rate, .seconds = 2, .dropped = dropped});
    EXPECT_GT(talking[0], 0.5) << rate;
    EXPECT_LT(talking[1], 0.2) << rate;
  }
}

TEST(TalkDetector, PicksTheOneThatIsHeardEvenIfTheSoundIsOff) {
  for (const auto& [heard, delay] : {std::pair(0, 0.0), {1, 0.16}, {0, -0.12}}) {
    const std::vector<double> talking = MeanTalking({{Talks(3), Talks(4)}, VoiceOf(3 + heard, delay)});
    EXPECT_GT(talking[heard], 0.6) << delay;
    EXPECT_LT(talking[1 - heard], 0.5) << delay;
  }
}

TEST(TalkDetector, ScoresLipsLowerWithAnotherVoiceThanWithTheirOwn) {
  EXPECT_GT(MeanTalking({{Talks(3)}, VoiceOf(3)})[0], MeanTalking({{Talks(3)}, VoiceOf(4)})[0] + 0.15);
}

TEST(TalkDetector, GivesAVoiceOffScreenToNobody) {
  EXPECT_LT(MeanTalking({.heads = {[](double) { return HeadPose(); }}, .sound = VoiceOf(5), .seconds = 2})[0], 0.1);
}

TEST(TalkDetector, GoesByTheLipsIfTheSoundTrackIsSilent) {
  const auto silence = [](double) { return std::vector<float>(kSoundSamples); };
  EXPECT_EQ(MeanTalking({.heads = {Talks(6)}, .sound = silence, .seconds = 1}),
            MeanTalking({.heads = {Talks(6)}, .seconds = 1}));
}

TEST(TalkDetector, IgnoresDetailThatAnotherAnalysisAskedFor) {
  const auto talking = [](Detail of_frames) {
    TalkDetector detector(Detail::k704);
    std::vector<TrackedFace> faces;
    for (int i = 0; i < 6; ++i) {
      cv::Mat3b picture = PlainWall({1440, 160});
      faces = {{1, DrawHead(picture, 0, Talks(7)(0.04 * i))}};
      detector.Update(Frame(Picture::FromMat(picture), std::chrono::milliseconds(40 * i), of_frames), faces);
    }
    return faces[0].talking.value();
  };
  EXPECT_GT(talking(Detail::k704), 0);
  EXPECT_EQ(talking(Detail::k1408), talking(Detail::k704));
}

TEST(TalkDetector, GivesEveryFaceOfACrowdAValueWhateverItsBoxAndTime) {
  std::vector<TrackedFace> faces = {{1, {.box = {-500, -500, 2'000, 2'000}}},
                                    {2, {.box = {60, 0, 50, 50}, .mouth = {900, -40}}},
                                    {3, {.box = {5, 5, 40, 0}}}};
  for (uint32_t id = 4; id < 100; ++id) faces.push_back({id, MoveFace(kPortraitFace, {0.1F, 0.1F}, {0.5F * id, 0})});
  TalkDetector detector(Detail::k704);
  for (const int64_t milliseconds : {0LL, 40LL, 41LL, 80LL, 9'000'000'000'000LL, 5LL, 45LL}) {
    cv::Mat3b noise(milliseconds == 80 ? cv::Size(1, 1) : cv::Size(64, 33));
    cv::randu(noise, 0, 255);
    detector.Update(Frame(Picture::FromMat(noise), std::chrono::milliseconds(milliseconds), Detail::k704), faces);
    for (const TrackedFace& face : faces) ASSERT_TRUE(face.talking >= 0 && face.talking <= 1) << face.id;
  }
  EXPECT_LE(std::ranges::count_if(faces, [](const auto& face) { return face.talking > 0; }), TalkCues::kMaxFaces);
}

}  // namespace
}  // namespace fovea
