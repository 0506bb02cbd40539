#include "tests/e2e/programs.h"

namespace fovea {
namespace {

TEST(ColdStart, GivesAPhotoTheSameResultsOnAnyNumberOfThreads) {
  const ScratchFolder folder;
  // Large enough for tiles.
  Ffmpeg({"-loop", "1", "-i", SamplePath("astronaut.png"), "-vf", "tile=3x1,pad=4000:1000", "-frames", "1",
          folder / "wide.jpg"});
  const ServerProcess server;
  Words results;
  for (const Words& how : {Words{"--threads", "1"}, Words{"--threads", "4"}, Words{"--server", server.address()}}) {
    const ScratchFolder out;
    ASSERT_EQ(Fovea(Words{"predict", folder / "wide.jpg", "--out", out.path()} + how).exit_code, 0);
    EXPECT_EQ(ReadPredictions(out / "wide.jsonl").at(0).faces_size(), 3);
    results.push_back(ReadFile(out / "wide.jsonl") + Ffmpeg({"-i", out / "wide.overlay.png", "-f", "rawvideo", "-"}));
    EXPECT_TRUE(results.back() == results.front()) << how.back();
  }
}

}  // namespace
}  // namespace fovea
