// How results are named, and what they may replace.
#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <list>

#include "tests/e2e/programs.h"
#include "tests/support/loopback_socket.h"

namespace fovea {
namespace {

// A Matroska file of whole pictures, so that any cut leaves some.
std::string TinyClip(const std::string& file, int frames) {
  std::filesystem::create_directories(std::filesystem::path(file).parent_path());
  Ffmpeg({"-y", "-f", "lavfi", "-i", "testsrc2=s=64x48:r=10", "-frames:v", std::to_string(frames), "-c:v", "ffv1", "-g",
          "1", "-cluster_time_limit", "1", "-f", "matroska", file});
  return file;
}

void CutInHalf(const std::string& file) { std::filesystem::resize_file(file, std::filesystem::file_size(file) / 2); }

Words QuickPredict(const std::string& input, const std::string& out) {
  return {"predict", input, "--out", out, "--model", "center", "--analyses", "fixations"};
}

Words QuickLines(const std::string& input, const std::string& out) {
  return QuickPredict(input, out) + Words{"--write", "jsonl"};
}

Words QuickEncode(const std::string& input, const std::string& out) {
  return {"encode", input, "--out", out, "--model", "center", "--preset", "ultrafast"};
}

size_t LineCount(const std::string& file) { return ReadPredictions(file).size(); }
size_t FrameCount(const std::string& video) { return DecodeWithFfmpeg(video, {16, 16}, 1000).size(); }

Outcome FoveaFromPipe(const Words& arguments, const std::string& file, const std::string& first = "") {
  return RunProgram(Words{"sh", "-c", first + "cat \"$0\" | \"$@\"", file} + FoveaCommand(arguments));
}

TEST(Results, ReplaceOnlyThoseOfTheSameSourceEvenIfItHasChanged) {
  const ScratchFolder in, out;
  const std::string first = TinyClip(in / "a/clip.mkv", 2), second = TinyClip(in / "b/clip.mkv", 3);
  EXPECT_EQ(Fovea(QuickLines(first, out.path())).out, out / "clip.jsonl\n");
  const Outcome renamed = Fovea(QuickLines(second, out.path()));
  EXPECT_EQ(renamed.out, out / "clip-2.jsonl\n");
  EXPECT_THAT(renamed.err, HasSubstr("its results are named clip-2"));

  // Each finds its own again: in another order, by another path, and in a copy of the folder.
  TinyClip(first, 4);
  TinyClip(second, 5);
  std::filesystem::create_directory_symlink("a", in / "link");
  const ScratchFolder copy;
  std::filesystem::copy(out.path(), copy.path());
  EXPECT_EQ(Fovea(QuickLines(second, copy.path()) + Words{in / "b/../link/clip.mkv"}).out,
            copy / "clip-2.jsonl\n" + copy / "clip.jsonl\n");
  EXPECT_EQ(LineCount(copy / "clip.jsonl"), 4);
  EXPECT_EQ(LineCount(copy / "clip-2.jsonl"), 5);
  EXPECT_THAT(ReadFile(copy / ".fovea-results"), testing::Not(HasSubstr(in.path().filename())));
}

TEST(Results, OfAnotherShapeOrCommandDoNotMix) {
  const ScratchFolder in, out;
  const std::string clip = TinyClip(in / "clip.mkv", 2);
  const auto encode = [&](const Words& flags) { return Fovea(QuickEncode(clip, out.path()) + flags).out; };
  EXPECT_EQ(encode({"--aspect", "9:16"}), out / "clip.mp4\n");
  EXPECT_EQ(encode({"--aspect", "1:1"}), out / "clip-2.mp4\n");
  EXPECT_EQ(encode({"--size", "32x24"}), out / "clip-3.mp4\n");
  EXPECT_EQ(encode({"--aspect", "1", "--crf", "30"}), out / "clip-2.mp4\n");
  EXPECT_EQ(Fovea(QuickLines(TinyClip(in / "b/clip.mkv", 2), out.path())).out, out / "clip-4.jsonl\n");
  EXPECT_EQ(Fovea(QuickLines(clip, out.path())).out, out / "clip.jsonl\n");
}

TEST(Results, ReplaceNoFileThatSomebodyElseWrote) {
  const ScratchFolder folder;
  const std::string clip = TinyClip(folder / "clip.mkv", 2);
  ASSERT_EQ(Fovea(QuickLines(clip, folder.path())).exit_code, 0);
  WriteFile(folder / "clip.jsonl", "mine");
  std::filesystem::create_symlink("nowhere", folder / "clip-2.jsonl");
  EXPECT_EQ(Fovea(QuickLines(clip, folder.path())).out, folder / "clip-3.jsonl\n");
  WriteFile(folder / ".fovea-results", "no index\nat\tall");
  EXPECT_EQ(Fovea(QuickLines(clip, folder.path())).out, folder / "clip-4.jsonl\n");
  EXPECT_EQ(ReadFile(folder / "clip.jsonl"), "mine");
}

TEST(Results, OfCommandsThatRunAtOnceAllSurvive) {
  const ScratchFolder in, out;
  constexpr int kCommands = 5;
  for (int i = 1; i <= kCommands; ++i) TinyClip(in / fmt::format("{}/clip.mkv", i), i);
  std::list<Process> commands;
  for (int i = 1; i <= kCommands; ++i) {
    commands.emplace_back(FoveaCommand(QuickPredict(in / fmt::format("{}/clip.mkv", i), out.path())));
  }
  std::vector<Words> written;
  for (Process& command : commands) written.push_back(Lines(command.Wait().out));
  for (int i = 1; i <= kCommands; ++i) {
    const Words& files = written[i - 1];
    ASSERT_EQ(files.size(), 2);
    EXPECT_EQ(LineCount(files[0]), i);
    EXPECT_EQ(FrameCount(files[1]), i);
    EXPECT_EQ(files[1], std::filesystem::path(files[0]).replace_extension(".overlay.mp4"));
  }
}

TEST(Results, OfATruncatedFileReplaceNoWholeOnes) {
  for (const bool encodes : {false, true}) {
    const ScratchFolder in, out;
    const std::string clip = TinyClip(in / "clip.mkv", 10), ending = encodes ? ".mp4" : ".jsonl";
    const Words command = (encodes ? QuickEncode : QuickLines)(clip, out.path());
    const auto count = encodes ? FrameCount : LineCount;
    CutInHalf(clip);
    EXPECT_EQ(Fovea(command).out, out / "clip" + ending + "\n");
    TinyClip(clip, 10);
    EXPECT_EQ(Fovea(command).out, out / "clip" + ending + "\n");
    CutInHalf(clip);
    for (int run = 0; run < 2; ++run) {
      const Outcome outcome = Fovea(command);
      EXPECT_EQ(outcome.exit_code, 1);
      EXPECT_EQ(outcome.out, out / "clip.unfinished" + ending + "\n");
    }
    EXPECT_EQ(count(out / "clip" + ending), 10);
    EXPECT_THAT(count(out / "clip.unfinished" + ending), testing::AllOf(testing::Gt(1), testing::Lt(6)));
  }
}

TEST(Results, OfAUrlGoByAllOfItAndShowNoSecret) {
  const ScratchFolder in, out;
  const std::string bytes = ReadFile(TinyClip(in / "clip.mkv", 10));
  const LoopbackSocket server(SOCK_STREAM);
  const auto predict = [&](const std::string& path, size_t sent) {
    const std::jthread serving([&] {
      server.Serve(fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", bytes.size(), bytes.substr(0, sent)));
    });
    const Outcome outcome = Fovea(QuickLines("http://" + server.address() + path, out.path()));
    EXPECT_THAT(outcome.out + outcome.err + ReadFile(out / ".fovea-results"), testing::Not(HasSubstr("letmein")));
    return outcome;
  };
  EXPECT_EQ(predict("/letmein/clip.mkv?id=1", bytes.size()).out, out / "clip.jsonl\n");
  EXPECT_EQ(predict("/letmein/clip.mkv?id=2", bytes.size()).out, out / "clip-2.jsonl\n");
  EXPECT_EQ(predict("/letmein/clip.mkv?id=1", bytes.size()).out, out / "clip.jsonl\n");
  EXPECT_THAT(predict("/letmein/clip.mkv?id=1", bytes.size() / 2).err,
              HasSubstr("is kept in " + out / "clip.unfinished.jsonl"));
  EXPECT_EQ(LineCount(out / "clip.jsonl"), 10);
  EXPECT_THAT(predict("/user=me&password=letmein.mkv", bytes.size()).out, HasSubstr(out / "127.0.0.1-"));
}

TEST(Messages, ShowNoSecretOfAUrlThatStandsWhereNoneBelongs) {
  const std::string url = "http://me:letmein@127.0.0.1/letmein/gaze.csv?key=letmein";
  for (const Words& command : {Words{"score", url}, Words{"anticipate", url}, Words{"locate", "a", "b", url},
                               Words{"memorize", "a.png", "--name", "a", "--points=" + url}}) {
    EXPECT_THAT(Fovea(command).err,
                testing::AllOf(HasSubstr("http://127.0.0.1/..."), testing::Not(HasSubstr("letmein"))));
  }
  EXPECT_THAT(Fovea({"locate", url, "b.png"}).err, HasSubstr("--points: it is required"));
}

TEST(Results, OfAPipeReplaceNothingAndAreNeverReplaced) {
  const ScratchFolder folder;
  const std::string clip = TinyClip(folder / "stdin.mkv", 2);
  EXPECT_EQ(FoveaFromPipe(QuickLines("-", folder.path()), clip).out, folder / "stdin.jsonl\n");
  EXPECT_EQ(FoveaFromPipe(QuickLines("-", folder.path()), clip).out, folder / "stdin-2.jsonl\n");
  // A file on standard input is a source like any other.
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(Fovea(QuickLines("-", folder.path()), clip).out, folder / "stdin-3.jsonl\n");
}

TEST(Results, ReplaceNotEvenAnEarlierResultThatIsAnInput) {
  const ScratchFolder in, out;
  const std::string clip = TinyClip(in / "clip.mkv", 2);
  ASSERT_EQ(Fovea(QuickEncode(clip, out.path())).exit_code, 0);
  TinyClip(clip, 3);
  EXPECT_EQ(Fovea(QuickEncode(clip, out.path()) + Words{out / "clip.mp4"}).out,
            out / "clip-2.mp4\n" + out / "clip-3.mp4\n");
  EXPECT_EQ(FrameCount(out / "clip.mp4"), 2);
}

TEST(Results, OfAStreamStayPlayableOnAFullDisk) {
  const ScratchFolder folder;
  const std::string clip = folder / "clip.nut";
  Ffmpeg({"-i", TinyClip(folder / "clip.mkv", 400), "-c", "copy", clip});
  for (const auto& [command, video] :
       {std::pair(QuickPredict("-", folder.path()) + Words{"--write", "overlay"}, "stdin.overlay.unfinished.mp4"),
        std::pair(QuickEncode("-", folder.path()), "stdin.unfinished.mp4")}) {
    const Outcome outcome = FoveaFromPipe(command, clip, "trap '' XFSZ; ulimit -f 40; ");
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("is kept in " + folder / video));
    EXPECT_THAT(FrameCount(folder / video), testing::AllOf(testing::Ge(10), testing::Lt(400)));
    EXPECT_EQ(RunProgram({"ffmpeg", "-v", "error", "-i", folder / video, "-f", "null", "-"}).err, "");
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "stdin.mp4"));
}

TEST(OutFlag, NamesTheOneResultIfItIsNamedLikeAFile) {
  const ScratchFolder folder;
  const std::string clip = TinyClip(folder / "clip.mkv", 3), other = TinyClip(folder / "other.mkv", 2);
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(Fovea(QuickEncode(clip, folder / "new/x.MP4")).out, folder / "new/x.MP4\n");
  EXPECT_EQ(Fovea(QuickPredict(clip, folder / "y.mp4")).out, folder / "y.mp4\n");
  EXPECT_EQ(Fovea(QuickPredict(clip, folder / "y.npy")).out, folder / "y.npy\n");
  EXPECT_EQ(FrameCount(folder / "y.mp4"), 3);
  EXPECT_EQ(ReadMaps(folder / "y.npy").size(), 3);
  EXPECT_EQ(Fovea(QuickLines(clip, folder / "z.mp4/")).out, folder / "z.mp4/clip.jsonl\n");
  EXPECT_EQ(Fovea(QuickLines(clip, folder / "run.2")).out, folder / "run.2/clip.jsonl\n");

  for (const auto& [command, cause] :
       {std::pair(QuickEncode(other, folder / "new/x.MP4"), "not an earlier result of this input"),
        std::pair(QuickEncode(clip, folder / "y.mp4"), "not an earlier result of this input"),
        std::pair(QuickEncode(folder / "y.mp4", folder / "y.mp4"), "is an input"),
        std::pair(QuickEncode(clip, folder / "two.mp4") + Words{other}, "one input, not of 2"),
        std::pair(QuickEncode(clip, folder / "x.webm"), "writes only .mp4"),
        std::pair(QuickEncode(clip, "-"), "standard output"),
        std::pair(QuickPredict(clip, folder / "x.png"), "it is a video"),
        std::pair(QuickLines(clip, folder / "x.npy"), "--write")}) {
    const Outcome outcome = Fovea(command);
    EXPECT_NE(outcome.exit_code, 0);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_EQ(FrameCount(folder / "new/x.MP4"), 3);
}

TEST(OutFlag, PrintsTheLinesForADash) {
  const ScratchFolder folder;
  const std::string clip = TinyClip(folder / "clip.mkv", 3);
  for (const std::string& input : {clip, SamplePath("chelsea.png")}) {
    const std::string file = Lines(Fovea(QuickLines(input, folder.path())).out).at(0);
    EXPECT_EQ(Fovea(QuickPredict(input, "-")).out, ReadFile(file));
  }
  EXPECT_FALSE(std::filesystem::exists("-"));
  EXPECT_THAT(Fovea(QuickPredict(clip, "-") + Words{clip}).err, HasSubstr("takes one, not 2"));
  EXPECT_THAT(Fovea(QuickPredict(clip, "-") + Words{"--write", "overlay"}).err, HasSubstr("--live -"));
}

TEST(FolderRun, CountsWhatItLeavesOutAndTakesNoResultForAnInput) {
  const ScratchFolder folder;
  TinyClip(folder / "clip.mkv", 2);
  for (const char* name : {"a.DNG", "b.dng", ".secret.mkv", "cover.jpg", "README"}) WriteFile(folder / name, "");
  ASSERT_EQ(mkfifo((folder / "pipe.mp4").c_str(), 0600), 0);
  ASSERT_EQ(Fovea(QuickEncode(folder.path(), folder.path())).out, folder / "clip.mp4\n");
  const Outcome again = Fovea(QuickEncode(folder.path(), folder.path()));
  EXPECT_EQ(again.out, folder / "clip.mp4\n");
  EXPECT_THAT(again.err, HasSubstr("left out 7 files: .dng (2), earlier results (1), hidden (1), pipes or devices (1), "
                                   "stills (1), without an extension (1)"));
}

TEST(FolderRun, NamesRowsByPathWhereFilesShareAName) {
  const ScratchFolder folder;
  for (const char* name : {"a/face.png", "b/face.png", "b/only.png"}) {
    std::filesystem::create_directories(std::filesystem::path(folder / name).parent_path());
    std::filesystem::copy(SamplePath("astronaut.png"), folder / name);
  }
  Words images;
  for (const std::string& row : Lines(Fovea({"faces", folder.path()}).out))
    images.push_back(row.substr(0, row.find(',')));
  EXPECT_EQ(images, (Words{"image", folder / "a/face.png", folder / "b/face.png", "only.png"}));
}

}  // namespace
}  // namespace fovea
