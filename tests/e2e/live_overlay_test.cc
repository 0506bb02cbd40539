#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <csignal>

#include "tests/e2e/programs.h"
#include "tests/support/loopback_socket.h"

namespace fovea {
namespace {

// ffmpeg as a camera's HTTP server, which serves one client in real time.
class HttpCamera : public Process {
 public:
  HttpCamera(const std::string& url, const std::string& size)
      : Process({"ffmpeg", "-re", "-f", "lavfi", "-i", "testsrc2=rate=20:size=" + size, "-c:v", "mjpeg", "-f", "mpjpeg",
                 "-listen", "1", url}) {}
};

// Only before there is a client, since the camera stops listening once it has one.
bool ComesToListen(const std::string& url) {
  const int port = std::stoi(url.substr(url.rfind(':') + 1));
  const std::string listening = fmt::format("0100007F:{:04X} 00000000:0000 0A", port);
  return Eventually([&] { return ReadFile("/proc/net/tcp").find(listening) != std::string::npos; });
}

std::string FreeCameraUrl() { return "http://" + LoopbackSocket(SOCK_STREAM).address() + "/camera"; }

Words PipingOverlay(const std::string& url, const ScratchFolder& out, const std::string& into) {
  return Words{"sh", "-c", "exec \"$@\" >\"$0\"", into} +
         FoveaCommand({"predict", url, "--live", "-", "--model", "center", "--out", out.path()});
}

bool ComesToSay(const Process& process, const std::string& words) {
  return Eventually([&] { return process.ErrSoFar().find(words) != std::string::npos; });
}

TEST(LiveOverlay, OutlastsARestartOfTheCameraAndAnInterruptWhileItIsAway) {
  const ScratchFolder out;
  const std::string url = FreeCameraUrl(), piped = out / "piped.mkv";
  const auto await_pictures = [&] {
    const size_t before = ReadFile(piped).size();
    EXPECT_TRUE(Eventually([&] { return ReadFile(piped).size() > before + 8000; }));
  };
  std::optional<HttpCamera> camera(std::in_place, url, "160x120");
  ASSERT_TRUE(ComesToListen(url));
  Process client(PipingOverlay(url, out, piped));
  await_pictures();
  camera.reset();
  ASSERT_TRUE(ComesToSay(client, "trying to reconnect"));
  camera.emplace(url, "192x96");
  ASSERT_TRUE(ComesToSay(client, "reconnected"));
  await_pictures();
  camera.reset();
  ASSERT_TRUE(Eventually([&] { return std::regex_search(client.ErrSoFar(), std::regex("reconnected\n.*trying")); }));
  client.Signal(SIGINT);
  const Outcome outcome = client.Wait();
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;

  const std::vector<v1::Prediction> answers = ReadPredictions(out / "camera.jsonl");
  ASSERT_FALSE(answers.empty());
  EXPECT_EQ(answers.front().frame().width(), 160);
  EXPECT_EQ(answers.back().frame().width(), 192);
  for (size_t i = 1; i < answers.size(); ++i) {
    EXPECT_GT(answers[i].frame().time_seconds(), answers[i - 1].frame().time_seconds());
  }
  EXPECT_EQ(ReadFile(piped).find("camera.jsonl"), std::string::npos);
  for (const std::string& video : {piped, out / "camera.overlay.mp4"}) {
    EXPECT_GT(DecodeWithFfmpeg(video, {16, 16}, 10).size(), 2);
  }
}

TEST(LiveOverlay, AViewerThatStallsHoldsNothingUpAndOneThatLeavesEndsTheRun) {
  const ScratchFolder out;
  const std::string url = FreeCameraUrl();
  ASSERT_EQ(mkfifo((out / "pipe").c_str(), 0600), 0);
  const int viewer = open((out / "pipe").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  const HttpCamera camera(url, "160x120");
  ASSERT_TRUE(ComesToListen(url));
  const ServerProcess server;
  Process client(PipingOverlay(url, out, out / "pipe") + Words{"--server", server.address()});
  ASSERT_TRUE(Eventually([&] {
    return std::regex_search(server.Metrics(), std::regex(R"(frames_total\{rpc="GazeService/Predict"\} [2-9]\d)"));
  }));
  int queued_bytes = 0;
  ioctl(viewer, FIONREAD, &queued_bytes);
  EXPECT_THAT(queued_bytes, testing::AllOf(testing::Gt(0), testing::Le(4096)));
  close(viewer);
  const Outcome outcome = client.Wait();
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("the viewer has closed"));
  EXPECT_GT(ReadPredictions(out / "camera.jsonl").size(), 10);
}

TEST(LiveOverlay, PipesEveryFrameOfAFileAndSaysWhatItCannotShow) {
  const ScratchFolder out;
  const std::string clip = ShortClip(out / "clip.mp4");
  const Outcome piped = Fovea({"predict", clip, "--live", "-", "--write", "none", "--out", out / "unused"});
  WriteFile(out / "piped.mkv", piped.out);
  EXPECT_EQ(DecodeWithFfmpeg(out / "piped.mkv", {16, 16}, 10).size(), 6);
  EXPECT_FALSE(std::filesystem::exists(out / "unused"));
  EXPECT_THAT(Fovea({"predict", clip, clip, "--live", "-", "--write", "none"}).err, HasSubstr("one input"));
  EXPECT_THAT(RunProgram(Words{"env", "-i"} + FoveaCommand({"predict", clip, "--show", "--write", "none"})).err,
              HasSubstr("no display"));
}

TEST(SaccadeWatch, WritesWhatTheHeadSawAndLeavesNoMapBehind) {
  const ScratchFolder out;
  const std::string clip = ShortClip(out / "clip.mp4", 15);
  const Words state = {"--state", out / "state"};
  const Outcome outcome = Fovea(Words{"saccade", "watch", clip, "--out", out.path()} + state);
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const Words rows = Lines(outcome.out);
  ASSERT_EQ(rows.size(), 16);
  const auto aim = [](const std::string& row) {
    const Words cells = absl::StrSplit(row, ',');
    return cv::Point2d(std::stod(cells.at(2)), std::stod(cells.at(3)));
  };
  EXPECT_LT(cv::norm(aim(rows[1]) - cv::Point2d(159.5, 119.5)), 1);
  EXPECT_GT(cv::norm(aim(rows.back()) - aim(rows[1])), 3);
  EXPECT_EQ(DecodeWithFfmpeg(out / "clip.watched.mp4", {16, 16}, 20).size(), 15);
  EXPECT_THAT(Fovea(Words{"models", "list"} + state).out, testing::Not(HasSubstr("watch-")));
}

}  // namespace
}  // namespace fovea
