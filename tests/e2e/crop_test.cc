#include <sys/stat.h>

#include <fstream>

#include <fmt/format.h>

#include "tests/e2e/programs.h"

namespace fovea {
namespace {

// The rows below the header.
std::vector<cv::Rect> CropWindows(const Outcome& outcome) {
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  std::vector<cv::Rect> windows;
  for (const std::string& line : Lines(outcome.out)) {
    const Words cells = absl::StrSplit(line, ',');
    if (cells.at(0) == "frame") continue;
    windows.emplace_back(std::stoi(cells.at(2)), std::stoi(cells.at(3)), std::stoi(cells.at(4)),
                         std::stoi(cells.at(5)));
  }
  return windows;
}

// Ten frames between black bars: a head at the left of a wall, and after a cut one at the right of a photo.
std::string TwoShotsInBars(const std::string& file) {
  Ffmpeg({"-loop", "1", "-r", "10", "-i", SamplePath("astronaut.png"), "-filter_complex",
          "[0]crop=160:160:144:36,scale=80:80,split[a][b];"
          "[a]pad=480:200:30:50:gray,trim=end_frame=5[first];"
          "[b]pad=480:200:370:50:tan,drawgrid=w=40:h=40:t=6:c=brown@0.3,trim=end_frame=5[second];"
          "[first][second]concat,pad=480:272:0:36,format=yuv420p",
          file});
  return file;
}

TEST(CropCommand, FollowsTheFaceInsideTheBarsAndFfmpegCutsItOut) {
  const ScratchFolder folder;
  const std::string clip = TwoShotsInBars(folder / "clip.mp4"), script = folder / "crop.txt";
  for (const Words& mode : {Words{"--threads", "1"}, Words{"--live"}}) {
    const Outcome outcome = Fovea(Words{"crop", clip, "--aspect", "3:4", "--ffmpeg", script} + mode);
    EXPECT_THAT(outcome.out, testing::StartsWith("frame,t,x,y,w,h\n0,0.000000,"));
    EXPECT_THAT(outcome.out, HasSubstr("\n9,0.900000,"));
    const std::vector<cv::Rect> windows = CropWindows(outcome);
    ASSERT_EQ(windows.size(), 10);
    for (size_t i = 0; i < windows.size(); ++i) {
      const cv::Rect head(i < 5 ? 30 : 370, 86, 80, 80);
      EXPECT_EQ(windows[i], windows[i / 5 * 5]);
      EXPECT_EQ(windows[i] & head, head);
      EXPECT_EQ(windows[i], cv::Rect(windows[i].x, 36, 150, 200));
    }
    const Words raw = {"-f", "rawvideo", "-pix_fmt", "yuv420p", "-"};
    const std::string cut = Ffmpeg(Words{"-i", clip, "-vf", ReadFile(script)} + raw);
    const std::string by_hand = fmt::format("crop=150:200:'if(lt(t,0.45),{},{})':36", windows[0].x, windows[5].x);
    EXPECT_TRUE(cut == Ffmpeg(Words{"-i", clip, "-vf", by_hand} + raw));
  }
}

TEST(CropCommand, PrintsACommandThatKeepsEveryFramesTime) {
  const ScratchFolder folder;
  const std::string clip =
      ShortClip(folder / "it's $HOME.mkv", 6,
                {"-vf", "setpts=N*N*0.013/TB", "-fps_mode", "passthrough", "-enc_time_base", "1/1000", "-an"});
  const Outcome outcome = Fovea({"crop", clip, "--aspect", "1:1", "--ffmpeg", folder / "a 'b'.txt"});
  const std::string command = outcome.err.substr(outcome.err.find("ffmpeg -"));
  ASSERT_EQ(RunProgram({"sh", "-c", "cd \"$0\" && " + command, folder.path()}).exit_code, 0) << command;
  const auto times = [](const std::string& file) {
    return Lines(
        RunProgram({"ffprobe", "-v", "error", "-show_entries", "frame=pts_time", "-of", "default=nw=1", file}).out);
  };
  EXPECT_EQ(times(clip).size(), 6);
  EXPECT_EQ(times(folder / "cropped.mp4"), times(clip));
}

TEST(CropCommand, PrintsACommandThatKeepsAnySoundButNotItsOwner) {
  for (const auto& [codec, kept] : {std::pair{"pcm_s24le", "aac"}, {"wmav2", "aac"}, {"flac", "flac"}}) {
    const ScratchFolder folder;
    const std::string clip = folder / "clip.mkv";
    Ffmpeg({"-f", "lavfi", "-i", "color=s=64x48:d=0.2", "-f", "lavfi", "-i", "sine=d=0.2", "-c:a", codec,
            "-metadata:s:a", "handler_name=owner: Ada", clip});
    const Outcome outcome = Fovea({"crop", clip, "--aspect", "1:1", "--ffmpeg", folder / "crop.txt"});
    const std::string command = outcome.err.substr(outcome.err.find("ffmpeg -"));
    ASSERT_EQ(RunProgram({"sh", "-c", "cd \"$0\" && " + command, folder.path()}).exit_code, 0) << command;
    const Outcome probe = RunProgram(
        {"ffprobe", "-v", "error", "-show_entries", "stream=codec_name", "-of", "csv=p=0", folder / "cropped.mp4"});
    EXPECT_THAT(Lines(probe.out), testing::ElementsAre("h264", kept)) << codec;
    EXPECT_EQ(ReadFile(folder / "cropped.mp4").find("owner: Ada"), std::string::npos);
  }
}

TEST(CropCommand, KeepsAWholeScriptFromThatOfATruncatedFile) {
  const ScratchFolder folder;
  const std::string clip = ShortClip(folder / "clip.mkv", 10, {"-an", "-c:v", "mjpeg"}), script = folder / "crop.txt";
  std::filesystem::resize_file(clip, std::filesystem::file_size(clip) / 2);
  WriteFile(script, "setsar=1");
  EXPECT_EQ(Fovea({"crop", clip, "--aspect", "1:1", "--ffmpeg", script}).exit_code, 1);
  EXPECT_EQ(ReadFile(script), "setsar=1");
  EXPECT_THAT(ReadFile(folder / "crop.unfinished.txt"), HasSubstr("w=240:h=240"));
}

TEST(CropCommand, TakesAspectsAsPeopleWriteThem) {
  const auto crop = [](const std::string& aspect) {
    return Fovea({"crop", SamplePath("astronaut.png"), "--aspect", aspect});
  };
  for (const char* aspect : {"9:16", "9/16", "1080x1920", "0.5625", "4,5 : 8"}) {
    EXPECT_EQ(CropWindows(crop(aspect)).at(0).size(), cv::Size(288, 512)) << aspect;
  }
  EXPECT_EQ(CropWindows(crop("2.39:1")).at(0).size(), cv::Size(512, 214));
  for (const char* aspect : {"9:0", "-9:-16", "9,16", "9:16:1", "nan", "inf:inf", "portrait", "1:1000", "9:"}) {
    const Outcome outcome = crop(aspect);
    EXPECT_EQ(outcome.exit_code, 2) << aspect;
    EXPECT_THAT(outcome.err, HasSubstr("such as 9:16")) << aspect;
  }
}

TEST(CropCommand, NamesEachOfSeveralInputsAndGoesOnPastABadOne) {
  const Outcome outcome =
      Fovea({"crop", SamplePath("chelsea.png"), "missing.png", SamplePath("astronaut.png"), "--aspect", "1:1"});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("missing.png"));
  EXPECT_THAT(Lines(outcome.out), testing::ElementsAre("frame,t,x,y,w,h,input",
                                                       testing::EndsWith(",0,300,300," + SamplePath("chelsea.png")),
                                                       "0,0.000000,0,0,512,512," + SamplePath("astronaut.png")));
}

TEST(CropCommand, LikeEncodeStartsNoServerOfItsOwn) {
  const ScratchFolder folder;
  const std::string pipe = folder / "pipe";
  mkfifo(pipe.c_str(), 0600);
  for (const Words& command : {Words{"crop"}, Words{"encode", "--out", folder / "out"}}) {
    const Process waiting(FoveaCommand(command + Words{pipe, "--aspect", "1", "--threads", "64"}));
    const std::ofstream opened_by_both(pipe);
    const std::filesystem::directory_iterator threads(fmt::format("/proc/{}/task", waiting.id()));
    EXPECT_LT(std::ranges::distance(threads), 64) << command.front();  // A server starts all of its workers at once.
  }
}

TEST(CropCommand, NeverWritesItsScriptOverItsInputOrOtherMedia) {
  const ScratchFolder folder;
  const std::string photo = folder / "photo", other = folder / "other.png", bytes = ReadFile(SamplePath("chelsea.png"));
  WriteFile(photo, bytes);
  EXPECT_EQ(Fovea({"crop", photo, "--aspect", "1", "--ffmpeg", folder / "./photo"}).exit_code, 1);
  EXPECT_EQ(Fovea({"crop", "-", "--aspect", "1", "--ffmpeg", photo}, photo).exit_code, 1);
  EXPECT_TRUE(ReadFile(photo) == bytes);
  WriteFile(folder / "notes.txt", "mine");
  EXPECT_THAT(Fovea({"crop", photo, "--aspect", "1", "--ffmpeg", folder / "notes.txt"}).err,
              HasSubstr("is not a script"));
  EXPECT_EQ(ReadFile(folder / "notes.txt"), "mine");
  WriteFile(other, bytes);
  EXPECT_THAT(Fovea({"crop", "--ffmpeg", other, photo, "--aspect", "1"}).err, HasSubstr("fovea encode"));
  EXPECT_TRUE(ReadFile(other) == bytes);
}

}  // namespace
}  // namespace fovea
