#include <csignal>

#include "tests/e2e/programs.h"

namespace fovea {
namespace {

// Clips in which people follow a white square that crosses a still photograph.
class TrainFusionCommand : public testing::Test {
 protected:
  TrainFusionCommand() {
    std::filesystem::create_directory(data_);
    for (const int top : {30, 100, 170}) {
      const std::string stem = fmt::format("{}/at{}", data_, top);
      Ffmpeg({"-loop", "1", "-i", SamplePath("chelsea.png"), "-f", "lavfi", "-i", "color=white:20x20",
              "-filter_complex", fmt::format("[0]scale=320:240[back];[back][1]overlay=20+300*t:{}", top), "-frames:v",
              "20", stem + ".mp4"});
      std::string table = "frame,observer,x,y\n";
      for (int row = 0; row < 60; ++row) {
        table +=
            fmt::format("{},{},{},{}\n", row / 3, row % 3, 26 + 12 * (row / 3) + 4 * (row % 3), top + 4 + row % 13);
      }
      WriteFile(stem + ".gaze.csv", table);
    }
  }

  Words Training(const Words& flags) const { return Words{"train", "fusion", data_, "--state", state_} + flags; }

  std::string MapsOf(const Words& flags) const {
    const Outcome outcome =
        Fovea(Words{"predict", data_ + "/at100.mp4", "--write", "maps", "--out", scratch_ / "out"} + flags);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return ReadFile(scratch_ / "out/at100.maps.npy");
  }

  ScratchFolder scratch_;
  const std::string data_ = scratch_ / "data";
  const std::string state_ = scratch_ / "state";
};

TEST_F(TrainFusionCommand, LearnsToFollowWhatPeopleFollow) {
  const Outcome outcome = Fovea(Training({"--name", "mine", "--members", "context,gbvs-flicker", "--threads", "1"}));
  EXPECT_EQ(outcome.out, "mine@1\n") << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("60 frames of 3 items"));
  MapsOf({"--model", "mine", "--state", state_});
  const std::vector<cv::Mat1f> maps = ReadMaps(scratch_ / "out/at100.maps.npy");
  const auto density = [&](int frame, int where_the_square_is_in) {
    return maps.at(frame)(cv::Point(30 + 12 * where_the_square_is_in, 110) * maps[0].cols / 320);
  };
  EXPECT_GT(density(4, 4), 4 * density(16, 4));
  EXPECT_GT(density(16, 16), 4 * density(4, 16));
}

TEST_F(TrainFusionCommand, PinsTheVersionThatIsNamedOrElseTheNewest) {
  ASSERT_EQ(Fovea(Training({"--name", "mine", "--members", "learned@1,learned"})).out, "mine@1\n");
  EXPECT_THAT(Fovea({"models", "show", "mine", "--state", state_}).out, HasSubstr("members   learned@1 learned@2\n"));
}

TEST_F(TrainFusionCommand, GivesIdenticalMapsAfterExportImportAndARestart) {
  ASSERT_EQ(Fovea(Training({"--name", "mine"})).out, "mine@1\n");
  const std::string fitted = MapsOf({"--model", "mine", "--state", state_});
  EXPECT_NE(fitted, MapsOf({}));
  const std::string file = scratch_ / "mine.fovea";
  ASSERT_EQ(Fovea({"models", "export", "mine", file, "--state", state_}).exit_code, 0);
  const Words elsewhere = {"--state", scratch_ / "elsewhere"};
  {
    const ServerProcess server(elsewhere);
    ASSERT_EQ(Fovea({"models", "import", file, "--name", "copy", "--server", server.address()}).exit_code, 0);
  }
  const ServerProcess restarted(elsewhere);
  EXPECT_EQ(MapsOf({"--model", "copy", "--server", restarted.address()}), fitted);
}

TEST_F(TrainFusionCommand, StoresNothingWhenItFails) {
  EXPECT_EQ(Fovea(Training({})).exit_code, 2);
  EXPECT_THAT(Fovea(Training({"--name", "mine", "--members", "gbsv"})).err, HasSubstr("choose from"));
  WriteFile(data_ + "/at170.gaze.csv", "frame,observer,x,y\n0,0,left,up\n");
  const Outcome outcome = Fovea(Training({"--name", "mine"}));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("at170"));
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(Fovea({"models", "versions", "mine", "--state", state_}).exit_code, 1);
}

TEST_F(TrainFusionCommand, StopsWhenInterruptedAndLeavesTheServerIdle) {
  const ServerProcess server({"--state", state_});
  Words command = {"train", "fusion", "--name", "mine", "--members", "context,gbvs", "--server", server.address()};
  for (int copy = 0; copy < 100; ++copy) {  // Enough to be interrupted long before the end.
    std::filesystem::copy(data_, command.emplace_back(fmt::format("{}{}", data_, copy)));
  }
  Process training(FoveaCommand(command));
  ASSERT_TRUE(server.Shows(R"(fovea_open_calls{rpc="SaliencyService/FitFusion"} 1)"));
  training.Signal(SIGINT);
  EXPECT_THAT(training.Wait().err, HasSubstr("interrupted"));
  EXPECT_TRUE(server.Shows("fovea_queued_bytes 0"));
  EXPECT_EQ(Fovea({"models", "versions", "mine", "--server", server.address()}).exit_code, 1);
}

}  // namespace
}  // namespace fovea
