#include "tests/e2e/programs.h"
#include "tests/support/media_kinds.h"

namespace fovea {
namespace {

using testing::ElementsAre;

Words NamesOfResults(const Outcome& outcome) {
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  Words names = Lines(outcome.out);
  for (std::string& name : names) name = std::filesystem::path(name).filename();
  return names;
}

TEST(Reframe, WritesTheSameFilesWithAServerAndSkipsThemAsInputs) {
  const ScratchFolder in, remote;
  ShortClip(in / "clip.mp4", 30, {"-t", "0.2"});  // Counting frames would leave no sound.
  Convert(SamplePath("astronaut.png"), "-vf scale=128:128", in / "photo.png");
  const Words command = {"reframe", in.path(), "--aspect", "3:4,21:9", "--preset", "ultrafast", "--threads", "1"};
  const ServerProcess server;
  const Outcome served = Fovea(command + Words{"--server", server.address(), "--out", remote.path()});
  const Outcome local = Fovea(command + Words{"--out", in.path()});
  const Words names = NamesOfResults(local);
  EXPECT_THAT(names, ElementsAre("photo.3x4.jpg", "photo.21x9.jpg", "clip.3x4.mp4", "clip.21x9.mp4",
                                 "clip.3x4.plan.json", "clip.21x9.plan.json", "clip.densities"));
  EXPECT_EQ(NamesOfResults(served), names);
  for (const std::string& name : names) EXPECT_TRUE(ReadFile(in / name) == ReadFile(remote / name)) << name;
  EXPECT_THAT(local.err,
              testing::ContainsRegex("least confidence first:\n +[01]\\.[0-9]+ +0:00.0 to .* segments\\[0\\]"));
  EXPECT_THAT(RunProgram({"ffprobe", in / "clip.3x4.mp4"}).err, HasSubstr("Audio: aac"));

  const Outcome other = Fovea(
      {"reframe", in.path(), "--size", "51x51", "--write", "panes,poster", "--format", "webp", "--out", in.path()});
  EXPECT_THAT(NamesOfResults(other),
              ElementsAre("photo.51x51.webp", "photo.51x51.panes.csv", "clip.1x1.poster.webp", "clip.1x1.panes.csv"));
  EXPECT_THAT(Lines(ReadFile(in / "photo.51x51.panes.csv")), ElementsAre(testing::_, testing::EndsWith(",0,0,51,51")));
}

TEST(Reframe, NeverLosesAnEditOfThePlan) {
  const ScratchFolder folder;
  const Words command = {"reframe", ShortClip(folder / "clip.mp4"), "--out", folder.path(), "--preset", "ultrafast"};
  const Words first = NamesOfResults(Fovea(command + Words{"--aspect", "21:9"}));
  const std::string plan = folder / "clip.21x9.plan.json", video = ReadFile(folder / "clip.21x9.mp4");
  EXPECT_THAT(NamesOfResults(Fovea(command + Words{"--plan", plan})), ElementsAre("clip.21x9.mp4"));
  EXPECT_TRUE(ReadFile(folder / "clip.21x9.mp4") == video);
  EXPECT_EQ(NamesOfResults(Fovea(command + Words{"--aspect", "21:9"})), first);

  const std::string edited = std::regex_replace(ReadFile(plan), std::regex("\"shot\": 0"), "\"shot\": 7");
  WriteFile(plan, edited);
  EXPECT_THAT(NamesOfResults(Fovea(command + Words{"--plan", plan})), ElementsAre("clip.21x9.mp4"));
  const Outcome again = Fovea(command + Words{"--aspect", "21:9"});
  EXPECT_THAT(NamesOfResults(again), ElementsAre("clip-2.21x9.mp4", "clip-2.21x9.plan.json", "clip-2.densities"));
  EXPECT_THAT(again.err, HasSubstr("its name is taken"));
  EXPECT_THAT(NamesOfResults(Fovea(command + Words{"--plan", folder / "clip-2.21x9.plan.json"})),
              ElementsAre("clip-2.21x9.mp4"));
  EXPECT_EQ(ReadFile(plan), edited);
}

TEST(Reframe, WritesOneNamedFile) {
  const ScratchFolder folder;
  const std::string clip = ShortClip(folder / "clip.mkv"), photo = SamplePath("chelsea.png");
  EXPECT_THAT(NamesOfResults(Fovea({"reframe", "-", "--out", folder / "a.mp4"}, clip)), ElementsAre("a.mp4"));
  EXPECT_THAT(NamesOfResults(Fovea({"reframe", photo, "--out", folder / "a.png"})), ElementsAre("a.png"));
  EXPECT_TRUE(ReadFile(folder / "a.png").starts_with("\x89PNG"));
  EXPECT_THAT(Fovea({"reframe", photo, "--out", folder / "b.mp4"}).err, HasSubstr("it is a still"));
  EXPECT_THAT(Fovea({"reframe", clip, "--size", "33x33", "--out", folder / "b.mp4"}).err, HasSubstr("even"));
  EXPECT_THAT(Fovea({"reframe", clip, "--follow", "face:9", "--out", folder / "b.mp4"}).err,
              HasSubstr("--follow names face 9, which never appears; `fovea faces` lists the ids"));
  EXPECT_FALSE(std::filesystem::exists(folder / "b.mp4"));
}

}  // namespace
}  // namespace fovea
