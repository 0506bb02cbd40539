#include "tests/e2e/programs.h"

namespace fovea {
namespace {

// As `fovea faces CAMERA | head -1`.
TEST(ClosedOutput, EndsTheTableOfAnEndlessInput) {
  const ScratchFolder folder;
  const std::string photo = folder / "photo.png", points = folder / "points.csv";
  Ffmpeg({"-i", SamplePath("astronaut.png"), "-vf", "crop=160:160:144:36", photo});
  WriteFile(points, "x,y\n60,64\n");
  const std::string pipeline = R"(ffmpeg -v quiet -loop 1 -i "$0" -f yuv4mpegpipe -pix_fmt yuv420p - |
                                  timeout 60 "$@" | head -1; exit "${PIPESTATUS[1]}")";
  for (const Words& command : {Words{"faces", "-"}, Words{"crop", "-", "--aspect", "1:2", "--live"},
                               Words{"locate", photo, "-", "--points", points}}) {
    const Outcome outcome = RunProgram(Words{"bash", "-c", pipeline, photo} + FoveaCommand(command));
    EXPECT_EQ(outcome.exit_code, 1) << command[0];
    EXPECT_THAT(outcome.err, HasSubstr("the table is incomplete"));
  }
}

}  // namespace
}  // namespace fovea
