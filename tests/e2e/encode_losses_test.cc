// What the commands that write video leave out, and how they say so.
#include "tests/e2e/programs.h"

namespace fovea {
namespace {

TEST(EncodeLosses, APlaceIsNamedButNotToldUnlessItIsAskedFor) {
  const ScratchFolder folder;
  const std::string clip = ShortClip(folder / "home.mp4", 3, {"-metadata", "location=+10.1250+020.5000/"});
  const Words encode = {"encode", clip, "--preset", "ultrafast", "--out", folder / "out"};
  const Words probe = {"ffprobe", "-v", "error", "-show_entries", "format_tags", folder / "out/home.mp4"};
  const Outcome plain = Fovea(encode);
  EXPECT_EQ(plain.exit_code, 0);
  EXPECT_THAT(plain.err, HasSubstr("location; --keep-private-tags"));
  EXPECT_THAT(plain.err + RunProgram(probe).out, testing::Not(HasSubstr("10.125")));
  EXPECT_EQ(Fovea(encode + Words{"--keep-private-tags"}).exit_code, 0);
  EXPECT_THAT(RunProgram(probe).out, HasSubstr("location=+10.1250+020.5000/"));
}

TEST(EncodeLosses, DisplayP3StaysInTheVideoAndInTheOverlay) {
  const ScratchFolder folder;
  const std::string clip = ShortClip(folder / "in.mp4", 3, {"-vf", "setparams=color_primaries=smpte432"});
  for (const auto& [command, result] : {std::pair("encode", "out/in.mp4"), {"predict", "out/in.overlay.mp4"}}) {
    EXPECT_EQ(Fovea({command, clip, "--out", folder / "out"}).exit_code, 0);
    EXPECT_THAT(RunProgram({"ffprobe", "-v", "error", "-show_entries", "stream=color_primaries", folder / result}).out,
                HasSubstr("smpte432"));
  }
}

TEST(EncodeLosses, AnOnlySoundThatCannotBeDecodedIsNeverLostInSilence) {
  const ScratchFolder folder;
  std::string bytes = ReadFile(ShortClip(folder / "in.mkv", 6, {"-c:a", "flac"}));
  WriteFile(folder / "in.mkv", bytes.replace(bytes.find("A_FLAC"), 6, "A_NEWS"));
  const Outcome encoded = Fovea({"encode", folder / "in.mkv", "--out", folder / "out"});
  EXPECT_EQ(encoded.exit_code, 1);
  EXPECT_THAT(encoded.err, HasSubstr("track 1 (unknown sound"));
  const Outcome predicted = Fovea({"predict", folder / "in.mkv", "--out", folder / "out"});
  EXPECT_EQ(predicted.exit_code, 0);
  EXPECT_THAT(predicted.err, HasSubstr("written without track 1 (unknown sound"));
}

}  // namespace
}  // namespace fovea
