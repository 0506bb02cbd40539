#include <cstring>

#include "tests/media/reading.h"

namespace fovea {
namespace {

using namespace std::string_literals;

constexpr const char* kTurnedStillScale = "-vf scale=240:160,setsar=1";

// How far the still that we read is from ffmpeg's picture of `stored` behind these filters.
double DifferenceFromTurned(const std::string& still, const std::string& stored, const std::string& filters) {
  const std::string upright = Convert(stored, "-vf " + filters + " -pix_fmt rgb24", stored + ".png");
  const Picture expected = ReadAll(upright).frames.at(0).picture, actual = ReadAll(still).frames.at(0).picture;
  EXPECT_EQ(actual.geometry.DisplaySize(), expected.size) << filters;
  return MeanDifference(Render(actual, expected.size), Render(expected, expected.size));
}

TEST(TurnedStill, ATiffFollowsItsTagBehindItsPixels) {
  const ScratchFolder folder;
  const std::string stored = Convert(SamplePath("chelsea.png"), kTurnedStillScale, folder / "stored.tiff");
  for (const auto& [code, filters] : {std::pair('\2', "hflip"), {'\6', "transpose=clock"}}) {
    std::string tiff = ReadFile(stored);
    uint32_t directory = 0;  // ffmpeg writes it last, so it can grow.
    std::memcpy(&directory, &tiff[4], sizeof(directory));
    ASSERT_GT(directory, 1U << 16);
    ++tiff[directory];
    const size_t next_tag = tiff.find("\x15\x01\x03\0"s, directory);
    tiff.insert(next_tag, "\x12\x01\x03\0\x01\0\0\0"s + code + "\0\0\0"s);
    WriteFile(folder / "turned.tiff", tiff);
    EXPECT_EQ(DifferenceFromTurned(folder / "turned.tiff", stored, filters), 0) << filters;
  }
}

TEST(TurnedStill, AnAvifFollowsItsRotationAndThenItsMirror) {
  const ScratchFolder folder;
  const std::string stored =
      Convert(SamplePath("chelsea.png"), kTurnedStillScale + " -pix_fmt yuv420p -cpu-used 8"s, folder / "stored.avif");
  for (const auto& [rotation, mirror, filters] : {std::tuple("irot\1"s, "free\0"s, "transpose=cclock"),
                                                  {"irot\3"s, "imir\1"s, "transpose=clock,hflip"},
                                                  {"irot\0"s, "imir\0"s, "vflip"}}) {
    std::string avif = ReadFile(stored);  // Two properties that it can do without make room.
    avif.replace(avif.find("pixi"), rotation.size(), rotation).replace(avif.find("colr"), mirror.size(), mirror);
    WriteFile(folder / "turned.avif", avif);
    EXPECT_LT(DifferenceFromTurned(folder / "turned.avif", stored, filters), 4) << filters;
  }
}

}  // namespace
}  // namespace fovea
