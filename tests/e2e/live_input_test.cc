#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>

#include "tests/e2e/programs.h"
#include "tests/support/loopback_socket.h"

namespace fovea {
namespace {

std::string StreamBytes(int frames, const std::string& rate) {
  return Ffmpeg({"-r",
                 rate,
                 "-i",
                 SamplePath("cockatoo.mp4"),
                 "-an",
                 "-s",
                 "128x72",
                 "-pix_fmt",
                 "yuv420p",
                 "-frames:v",
                 std::to_string(frames),
                 "-c:v",
                 "ffv1",
                 "-cluster_time_limit",
                 "1",
                 "-f",
                 "matroska",
                 "-live",
                 "1",
                 "-"});
}

// The answers for a stream of unknown length that a server sends in one burst. `pause` holds fovea's server up.
std::vector<v1::Prediction> PredictBurst(const std::string& bytes, std::chrono::milliseconds pause) {
  const ScratchFolder out;
  const ServerProcess server;
  const LoopbackSocket source(SOCK_STREAM);
  const std::jthread serving([&] { source.Serve("HTTP/1.1 200 OK\r\n\r\n" + bytes); });
  Process client(FoveaCommand({"predict", "http://" + source.address() + "/live.mkv", "--model",
                               pause.count() > 0 ? "manual-fusion" : "center", "--out", out.path(),
                               "--reconnect-seconds", "0", "--server", server.address()}));
  if (pause.count() > 0) {
    EXPECT_TRUE(server.HasPredicted());
    server.Signal(SIGSTOP);
    std::this_thread::sleep_for(pause);
    server.Signal(SIGCONT);
  }
  const Outcome outcome = client.Wait();
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return ReadPredictions(out / "live.jsonl");
}

TEST(LiveInput, ABurstLosesNoFrame) {
  const std::vector<v1::Prediction> answers = PredictBurst(StreamBytes(60, "10"), {});
  EXPECT_EQ(std::ranges::count_if(answers, &v1::Prediction::has_gaze), 60);
}

TEST(LiveInput, SkipsOnceItIsSecondsBehindAndSaysWhich) {
  const std::vector<v1::Prediction> answers = PredictBurst(StreamBytes(280, "30"), std::chrono::milliseconds(2500));
  ASSERT_EQ(answers.size(), 280);
  for (size_t i = 0; i < answers.size(); ++i) EXPECT_EQ(answers[i].frame().index(), i);
  EXPECT_GT(std::ranges::count_if(answers, [](const v1::Prediction& answer) { return answer.frame().skipped(); }), 5);
}

TEST(LiveInput, APipeKeepsItsResultsWhenInterruptedTwiceEvenIfTheServerHangs) {
  for (const bool hangs : {false, true}) {
    const ScratchFolder folder;
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    const int writer = open((folder / "pipe").c_str(), O_RDWR | O_CLOEXEC);
    const ServerProcess server;
    Process client(FoveaCommand({"predict", "-", "--out", folder.path(), "--server", server.address()}),
                   folder / "pipe");
    const std::string bytes = StreamBytes(60, "10");
    ASSERT_EQ(write(writer, bytes.data(), bytes.size()), bytes.size());
    ASSERT_TRUE(Eventually([&] {
      return std::regex_search(server.Metrics(), std::regex(R"(frames_total\{rpc="GazeService/Predict"\} \d\d)"));
    }));
    if (hangs) server.Signal(SIGSTOP);
    client.Signal(SIGTERM);
    client.Signal(SIGINT);
    EXPECT_EQ(client.Wait().exit_code, hangs ? 1 : 0);
    close(writer);
    EXPECT_FALSE(ReadPredictions(folder / "stdin.jsonl").empty());
    EXPECT_FALSE(DecodeWithFfmpeg(folder / "stdin.overlay.mp4", {16, 16}, 1).empty());
  }
}

TEST(LiveInput, AFullDiskLeavesWholeLines) {
  const ScratchFolder folder;
  WriteFile(folder / "clip", StreamBytes(60, "10"));
  const Words limited = {"sh", "-c", "trap '' XFSZ; ulimit -f 20; exec \"$@\"", "-"};
  const Outcome outcome =
      RunProgram(limited + FoveaCommand({"predict", "-", "--out", folder.path(), "--write", "jsonl"}), folder / "clip");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(ReadPredictions(folder / "stdin.jsonl").size(), testing::AllOf(testing::Gt(5), testing::Lt(60)));
}

size_t FramesIn(const std::string& video) { return DecodeWithFfmpeg(video, {16, 16}, 1000).size(); }

TEST(LiveInput, AKillLeavesPlayableFilesThatTheNextRunSpares) {
  const std::string bytes = StreamBytes(60, "10");
  for (const bool encodes : {false, true}) {
    const ScratchFolder folder;
    const Words command =
        (encodes ? Words{"encode", "--preset", "ultrafast"} : Words{"predict", "--write", "jsonl,overlay,maps"}) +
        Words{"-", "--model", "center", "--threads", "2", "--out", folder.path()};  // Each thread holds a frame back.
    const std::string video = folder / (encodes ? "stdin.unfinished.mp4" : "stdin.overlay.unfinished.mp4");
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    const int writer = open((folder / "pipe").c_str(), O_RDWR | O_CLOEXEC);
    Process client(FoveaCommand(command), folder / "pipe");
    ASSERT_EQ(write(writer, bytes.data(), bytes.size()), bytes.size());
    // Each fragment is a second, and the third may be under way.
    ASSERT_TRUE(Eventually([&] { return Words(absl::StrSplit(ReadFile(video), "moof")).size() > 3; }));
    client.Signal(SIGKILL);
    client.Wait();
    close(writer);
    EXPECT_GE(FramesIn(video), 20);
    if (!encodes) {
      EXPECT_THAT(ReadFile(folder / "stdin.unfinished.jsonl"), HasSubstr("\"index\":19,"));
      EXPECT_THAT(ReadFile(folder / "stdin.maps.unfinished.npy").substr(10, 118),
                  testing::ContainsRegex(R"(\([2-6][0-9], )"));
    }

    const std::string kept = ReadFile(video);
    WriteFile(folder / "clip", StreamBytes(5, "10"));
    EXPECT_EQ(Fovea(command, folder / "clip").exit_code, 0);
    EXPECT_EQ(FramesIn(folder / (encodes ? "stdin-2.mp4" : "stdin-2.overlay.mp4")), 5);
    EXPECT_TRUE(ReadFile(video) == kept);
  }
}

TEST(LiveInput, AFolderWithWhatAKillLeftIsReadWithoutLoss) {
  const ScratchFolder folder;
  const std::string clip = StreamBytes(5, "10");
  for (const char* name : {"cam.unfinished.mp4", "cam.overlay.unfinished.mp4"}) WriteFile(folder / name, clip);
  WriteFile(folder / "cam.unfinished.jsonl", "kept");
  const Outcome outcome =
      Fovea({"predict", folder.path(), "--model", "center", "--write", "jsonl", "--out", folder.path()});
  EXPECT_EQ(outcome.out, folder / "cam.unfinished-2.jsonl" + "\n");
  EXPECT_EQ(ReadFile(folder / "cam.unfinished.jsonl"), "kept");
}

}  // namespace
}  // namespace fovea
