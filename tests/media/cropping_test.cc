#include "tests/media/reading.h"

namespace fovea {
namespace {

TEST(Cropping, AStreamThatCropsItsLeftSideLosesAllOfThat) {
  const ScratchFolder folder;
  const std::string options = "-an -frames:v 1 -c:v libx264 -qp 0 ";
  const std::string cropped =
      Convert(SamplePath("realshort.mp4"), options + "-x264-params crop-rect=14,0,0,0", folder / "cropped.mp4");
  const std::string plain =
      Convert(SamplePath("realshort.mp4"), options + "-vf crop=iw-14:ih:14:0", folder / "plain.mp4");
  const Reading actual = ReadAll(cropped), expected = ReadAll(plain);
  ASSERT_EQ(actual.frames.size(), 1);
  ASSERT_EQ(expected.frames.size(), 1);
  EXPECT_EQ(std::to_string(actual.frames[0].picture.size.width), Probe(cropped, "v", "stream=width").at(0));
  EXPECT_EQ(MeanDifference(Thumbnail(actual.frames[0].picture), Thumbnail(expected.frames[0].picture)), 0);
}

}  // namespace
}  // namespace fovea
