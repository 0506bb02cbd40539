#include "tests/e2e/programs.h"

namespace fovea {
namespace {

TEST(ColdStart, GivesAPhotoTheSameResultsWithOrWithoutSpareThreads) {
  const ScratchFolder folder;
  // Large enough for tiles, and for a rehearsal.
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

#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)  // Else the command line is linked as usual.

TEST(ColdStart, LoadsNoLargeLibraryForAPhoto) {
  const ScratchFolder folder;
  Ffmpeg({"-i", SamplePath("astronaut.png"), folder / "photo.jpg"});
  const Outcome outcome =
      RunProgram(Words{"env", "LD_DEBUG=files"} +
                 FoveaCommand({"predict", folder / "photo.jpg", SamplePath("chelsea.png"), "--out", folder.path()}));
  ASSERT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("file=libjpeg"));
  for (const char* name : {"av", "sw", "pq", "crypto", "grpc", "absl", "protobuf", "opencv", "lapack", "hwy"}) {
    EXPECT_EQ(outcome.err.find(std::string("file=lib") + name), std::string::npos) << name;
  }
}

TEST(ColdStart, NamesALibraryThatCannotBeLoadedLater) {
  const ScratchFolder libraries, out;
  WriteFile(libraries / "libavformat.so.59", "");
  const Outcome outcome = RunProgram(Words{"env", "LD_LIBRARY_PATH=" + libraries.path().string()} +
                                     FoveaCommand({"predict", SamplePath("realshort.mp4"), "--out", out.path()}));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("needs the library libavformat.so.59; install it"));
  EXPECT_TRUE(std::filesystem::is_empty(out.path()));
}

#endif

}  // namespace
}  // namespace fovea
