#include "src/media/sound/sound_buffer.h"

#include "tests/support/clicks.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

std::vector<float> HeardAt(SoundBuffer& buffer, int milliseconds) {
  const Timestamp time = std::chrono::milliseconds(milliseconds);
  return FrameSamples(buffer.SpanBefore(time), time);
}

TEST(SoundBuffer, PutsAClickAtItsSampleFromWholeSpansAndFromWhatIsNew) {
  for (const auto& [rate, channels] : {std::pair{16'000, 1}, {8'000, 1}, {44'100, 2}, {48'000, 6}, {192'000, 8}}) {
    for (const double length : {0.2, 0.05}) {
      SoundBuffer buffer;
      for (int milliseconds = 50; milliseconds < 900; milliseconds += 50) {
        const Timestamp time = std::chrono::milliseconds(milliseconds);
        ASSERT_OK(buffer.Add(ClickPiece(Seconds(time) - length, Seconds(time), rate, channels)));
        const std::vector<float> samples = HeardAt(buffer, milliseconds);
        ASSERT_EQ(samples.size(), 3200);
        EXPECT_NEAR(ClickHeard(samples, time).value_or(0), ShouldHearClick(time) ? kClickSeconds : 0, 1e-6)
            << rate << " Hz, pieces of " << length << " s, at " << milliseconds;
      }
    }
  }
}

TEST(SoundBuffer, HearsEachOfAnyNumberOfChannels) {
  for (int channels = 1; channels <= 8; ++channels) {
    for (int loud = 0; loud < channels; ++loud) {
      Sound piece = {.samples = std::vector<int16_t>(size_t{3200} * channels), .channels = channels};
      for (size_t i = loud; i < piece.samples.size(); i += channels) piece.samples[i] = 32767;
      SoundBuffer buffer;
      ASSERT_OK(buffer.Add(piece));
      EXPECT_GT(HeardAt(buffer, 200).at(1600), 0.05) << "channel " << loud << " of " << channels;
    }
  }
}

TEST(SoundBuffer, GivesNothingFromTheFutureAndZerosForAGap) {
  SoundBuffer buffer;
  ASSERT_OK(buffer.Add({.samples = std::vector<int16_t>(1600, 16384), .start = std::chrono::milliseconds(100)}));
  ASSERT_OK(buffer.Add({.samples = std::vector<int16_t>(1600, -8192), .start = std::chrono::milliseconds(250)}));
  EXPECT_THAT(HeardAt(buffer, 100), testing::IsEmpty());
  std::vector<float> expected(3200);
  std::fill_n(expected.begin(), 1600, 0.5);
  std::fill_n(expected.begin() + 2400, 800, -0.25);
  EXPECT_EQ(HeardAt(buffer, 300), expected);
  EXPECT_THAT(HeardAt(buffer, 550), testing::IsEmpty());
}

TEST(SoundBuffer, AVideoThatFollowsDoesNotHearTheOneBefore) {
  SoundBuffer buffer;
  ASSERT_OK(buffer.Add(ClickPiece(0, 1, 16'000, 1)));
  EXPECT_THAT(HeardAt(buffer, 600), testing::SizeIs(3200));
  EXPECT_THAT(HeardAt(buffer, 0), testing::IsEmpty());
  EXPECT_THAT(HeardAt(buffer, 600), testing::IsEmpty());
}

TEST(SoundBuffer, ForgetsWhatCameFirstOnceItIsFull) {
  SoundBuffer buffer;
  for (int second = 0; second < 30; ++second) ASSERT_OK(buffer.Add(ClickPiece(second, second + 1, 16'000, 1)));
  EXPECT_THAT(HeardAt(buffer, 600), testing::IsEmpty());
  EXPECT_THAT(HeardAt(buffer, 26'500), testing::SizeIs(3200));
}

}  // namespace
}  // namespace fovea
