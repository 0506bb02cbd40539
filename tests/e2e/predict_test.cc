#include <csignal>

#include "tests/e2e/programs.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

Words Names(const fs::path& folder) {
  Words names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  return names;
}

std::string Probe(const std::string& file, const std::string& streams, const std::string& entries) {
  return RunProgram(
             {"ffprobe", "-v", "error", "-select_streams", streams, "-show_entries", entries, "-of", "csv=p=0", file})
      .out;
}

TEST(PredictCommand, WritesAnswersMapsAndAnOverlayWithTheClipsTimingAndSound) {
  const ScratchFolder out;
  const std::string clip = SamplePath("realshort.mp4");
  const Outcome outcome = Fovea({"predict", "--write", "jsonl,overlay,maps", clip, "--out", out.path()});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(Lines(outcome.out),
              ElementsAre(out / "realshort.jsonl", out / "realshort.overlay.mp4", out / "realshort.maps.npy"));

  const Words times = Lines(Probe(clip, "v", "frame=pts_time"));
  const Words overlay_times = Lines(Probe(out / "realshort.overlay.mp4", "v", "frame=pts_time"));
  const std::vector<v1::Prediction> answers = ReadPredictions(out / "realshort.jsonl");
  const std::vector<cv::Mat1f> maps = ReadMaps(out / "realshort.maps.npy");
  ASSERT_THAT((std::vector{overlay_times.size(), answers.size(), maps.size()}), testing::Each(times.size()));
  for (size_t i = 0; i < times.size(); ++i) {
    EXPECT_EQ(answers[i].frame().index(), i);
    EXPECT_NEAR(answers[i].frame().time_seconds(), std::stod(times[i]), 1e-5);
    EXPECT_NEAR(std::stod(overlay_times[i]), std::stod(times[i]), 1e-3);
    EXPECT_TRUE(answers[i].has_gaze() && !answers[i].has_map());
    EXPECT_NEAR(cv::sum(maps[i])[0], 1, 1e-4);
  }
  EXPECT_THAT(ReadFile(out / "realshort.jsonl"), testing::StartsWith(R"({"frame":{"index":0,"time_seconds":0,)"));
  EXPECT_THAT(Probe(out / "realshort.overlay.mp4", "a", "stream=codec_name"), HasSubstr("aac"));
}

TEST(PredictCommand, GivesTheSameBytesWhateverTheThreadsTheServerOrThePipe) {
  const ScratchFolder folder;
  const std::string clip = ShortClip(folder / "stdin.mkv", 20, {"-an"});
  const ServerProcess server;
  Words results;
  for (const Words& how : {Words{clip}, Words{clip, "--threads", "1"}, Words{clip, "--threads", "7"},
                           Words{clip, "--server", server.address()}, Words{"-"}}) {
    const ScratchFolder out;
    const Outcome outcome = Fovea(Words{"predict", "--write", "jsonl,maps", "--out", out.path()} + how, clip);
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    results.push_back(ReadFile(out / "stdin.jsonl") + ReadFile(out / "stdin.maps.npy"));
    EXPECT_TRUE(results.back() == results.front()) << how.back();
  }
  EXPECT_GT(results[0].size(), 100'000);
  EXPECT_THAT(server.Metrics(), HasSubstr("fovea_frames_total{rpc=\"GazeService/Predict\"} 20\n"));
}

TEST(PredictCommand, GoesOnPastBadInputsAndGivesEachItsOwnName) {
  const ScratchFolder in;
  const ScratchFolder out;
  fs::create_directories(in / "deeper/empty");
  ShortClip(in / "clip.mp4", 3);
  ShortClip(in / "deeper/Clip.mkv", 4);
  ShortClip(in / "clip-2.mp4", 5);
  fs::copy(SamplePath("chelsea.png"), in / "Käse 100%d 猫.PNG");
  WriteFile(in / "broken.mp4", "not a video");
  WriteFile(in / "clip.gaze.csv", "frame,observer,x,y\n");
  WriteFile(in / "._clip.mp4", "hidden");
  const Outcome outcome =
      Fovea({"predict", in / "missing.mp4", in.path(), in / "deeper/empty", "--out", out.path(), "--write", "jsonl"});
  EXPECT_EQ(outcome.exit_code, 1);
  for (const char* name : {"missing.mp4: ", "broken.mp4: ", "empty: "}) EXPECT_THAT(outcome.err, HasSubstr(name));
  EXPECT_THAT(Names(out.path()), UnorderedElementsAre(".fovea-results", "clip.jsonl", "clip-2.jsonl", "Clip-3.jsonl",
                                                      "Käse 100%d 猫.jsonl"));
  EXPECT_EQ(ReadPredictions(out / "clip.jsonl").size(), 3);
  EXPECT_EQ(ReadPredictions(out / "Clip-3.jsonl").size(), 4);
  EXPECT_EQ(ReadPredictions(out / "clip-2.jsonl").size(), 5);
}

TEST(PredictCommand, NeverReplacesAnInput) {
  const ScratchFolder folder;
  fs::copy(SamplePath("astronaut.png"), folder / "a.png");
  fs::copy(SamplePath("chelsea.png"), folder / "a.overlay.png");
  ASSERT_EQ(Fovea({"predict", folder / "a.png", folder / "a.overlay.png", "--out", folder / "."}).exit_code, 0);
  EXPECT_TRUE(ReadFile(folder / "a.overlay.png") == ReadFile(SamplePath("chelsea.png")));
  EXPECT_EQ(Probe(folder / "a-2.overlay.png", "v", "stream=width"), "512\n");
}

TEST(PredictCommand, KeepsTheFramesOfATruncatedFileAndFails) {
  const ScratchFolder folder;
  const std::string whole = ReadFile(ShortClip(folder / "whole.mp4", 30, {"-bf", "0", "-movflags", "faststart"}));
  WriteFile(folder / "cut.mp4", whole.substr(0, whole.size() * 2 / 3));
  const Outcome outcome = Fovea({"predict", folder / "cut.mp4", folder / "whole.mp4", "--out", folder.path()});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("truncated"));
  const Words cut = Lines(ReadFile(folder / "cut.jsonl"));
  ASSERT_TRUE(cut.size() > 8 && cut.size() < 30) << cut.size();
  EXPECT_EQ(cut[8], Lines(ReadFile(folder / "whole.jsonl")).at(8));
  EXPECT_EQ(Lines(Probe(folder / "cut.overlay.mp4", "v", "frame=pts_time")).size(), cut.size());
}

TEST(PredictCommand, LeavesNothingOfAFileWhenInterruptedOrKilled) {
  for (const int signal : {SIGINT, SIGKILL}) {
    const ScratchFolder out;
    const ServerProcess server;
    Process client(
        FoveaCommand({"predict", SamplePath("cockatoo.mp4"), "--out", out.path(), "--server", server.address()}));
    ASSERT_TRUE(server.HasPredicted());
    client.Signal(signal);
    EXPECT_EQ(client.Wait().exit_code, signal == SIGINT ? 1 : 128 + signal);
    EXPECT_TRUE(fs::is_empty(out.path()));
    // The server outlives the client that vanished, and holds nothing of it.
    EXPECT_TRUE(server.Shows("fovea_open_calls{rpc=\"GazeService/Predict\"} 0\n") &&
                server.Shows("fovea_queued_bytes 0\n"));
    EXPECT_EQ(
        Fovea({"predict", SamplePath("chelsea.png"), "--out", out.path(), "--server", server.address()}).exit_code, 0);
  }
}

TEST(PredictCommand, UsesTheCallersWeights) {
  const auto maps = [](const std::string& model) {
    const ScratchFolder out;
    Fovea({"predict", SamplePath("chelsea.png"), "--model", model, "--write", "maps", "--out", out.path()});
    return ReadMaps(out / "chelsea.maps.npy").at(0);
  };
  const cv::Mat1f paper = maps("manual-fusion");
  EXPECT_LT(cv::norm(maps("achanta=5+context=6+gbvs=8+pqft=4+random-surround=7+wavelet=8"), paper, cv::NORM_L1), 1e-5);
  EXPECT_GT(cv::norm(maps("achanta=5+context=6"), paper, cv::NORM_L1), 0.05);
}

TEST(PredictCommand, TellsWrongUsageFromFailure) {
  const ScratchFolder out;
  const Words predict = {"predict", SamplePath("chelsea.png"), "--out", out.path()};
  for (const Words& wrong : {Words{}, Words{"predict"}, predict + Words{"--write", "gif"},
                             predict + Words{"--threads", "0"}, predict + Words{"--analyses", "moods"},
                             predict + Words{"--model", "gbvs=much"}, Words{"score", out.path(), "--sigma", "nan"}}) {
    const Outcome outcome = Fovea(wrong);
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_TRUE(outcome.out.empty() && !outcome.err.empty());
  }
  ServerProcess gone;
  const std::string address = gone.address();
  gone.Signal(SIGKILL);
  gone.Wait();
  for (const auto& [flags, message] :
       {std::pair{Words{"--model", "gvbs"}, "gbvs"}, std::pair{Words{"--server", address}, "does not answer"},
        std::pair{Words{"--max-frame-side", "450"}, "451x300"}}) {
    const Outcome outcome = Fovea(predict + flags);
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_TRUE(fs::is_empty(out.path()));
}

}  // namespace
}  // namespace fovea
