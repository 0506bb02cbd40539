#include <thread>

#include "tests/e2e/programs.h"
#include "tests/support/loopback_socket.h"
#include "tests/support/media_kinds.h"

namespace fovea {
namespace {

Words VideoFacts(const std::string& file, const std::string& entries) {
  return Lines(RunProgram({"ffprobe", "-v", "error", "-select_streams", "v", "-show_entries", "stream=" + entries,
                           "-of", "default=nw=1:nk=1", file})
                   .out);
}

TEST(Encode, MovesTheErrorAwayFromWherePeopleLook) {
  const ScratchFolder folder;
  const std::string clip =
      Convert(SamplePath("cockatoo.mp4"), "-an -frames:v 12 -vf scale=320:180 -pix_fmt yuv420p", folder / "clip.y4m");
  ASSERT_EQ(Fovea({"predict", clip, "--write", "maps", "--out", folder.path()}).exit_code, 0);
  const std::vector<cv::Mat1f> maps = ReadMaps(folder / "clip.maps.npy");
  const std::vector<cv::Mat3b> originals = DecodeWithFfmpeg(clip, {320, 180}, 12);
  const auto weighted_over_plain = [&](const std::string& strength) {
    const Outcome outcome = Fovea({"encode", clip, "--out", folder.path(), "--crf", "30", "--strength", strength});
    EXPECT_EQ(outcome.out, folder / "clip.mp4\n") << outcome.err;
    const std::vector<cv::Mat3b> decoded = DecodeWithFfmpeg(folder / "clip.mp4", {320, 180}, 12);
    double weighted = 0;
    double plain = 0;
    for (size_t i = 0; i < maps.size(); ++i) {
      for (cv::Point at; at.y < 180; at = at.x < 319 ? cv::Point(at.x + 1, at.y) : cv::Point(0, at.y + 1)) {
        const double error = std::pow(originals.at(i)(at)[1] - decoded.at(i)(at)[1], 2);
        weighted += error * maps[i](at.y * maps[i].rows / 180, at.x * maps[i].cols / 320) * maps[i].total();
        plain += error;
      }
    }
    return weighted / plain;
  };
  EXPECT_LT(weighted_over_plain("1"), 0.7 * weighted_over_plain("0"));
}

TEST(Encode, CutsTheWindowsThatCropLists) {
  const ScratchFolder folder;
  const MediaPair pair = WriteMediaKind("TurnedRight", folder.path());
  const Outcome outcome = Fovea({"encode", pair.file, "--aspect", "9:16", "--crf", "8", "--out", folder / "out"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const Words rows = Lines(Fovea({"crop", pair.file, "--aspect", "9:16"}).out);
  const std::vector<cv::Mat3b> plain = DecodeWithFfmpeg(pair.plain, kPlainSize, kPlainClipFrames);
  const Words last = absl::StrSplit(rows.at(kPlainClipFrames), ',');
  const cv::Rect window(std::stoi(last[2]), std::stoi(last[3]), std::stoi(last[4]), std::stoi(last[5]));
  EXPECT_EQ(VideoFacts(folder / "out/turned.mp4", "width,height"), (Words{last[4], last[5]}));
  const cv::Mat3b result =
      DecodeWithFfmpeg(folder / "out/turned.mp4", window.size(), kPlainClipFrames).at(kPlainClipFrames - 1);
  EXPECT_GT(cv::PSNR(result, plain.back()(window)), 35);
}

TEST(Encode, LandsOnTheBitrate) {
  const ScratchFolder folder;
  const std::string clip = ShortClip(folder / "clip.mkv", 30, {"-s", "160x120"});
  for (const char* codec : {"h264", "hevc"}) {
    const std::string out = folder / "a:b=c'd";  // The encoders' parameters name a file in it.
    const Outcome outcome =
        Fovea({"encode", clip, "--out", out, "--bitrate", "0.2M", "--codec", codec, "--preset", "veryfast"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    const Words facts = VideoFacts(out + "/clip.mp4", "codec_name,bit_rate");
    EXPECT_EQ(facts.at(0), codec);
    EXPECT_NEAR(std::stod(facts.at(1)), 200'000, 8000) << codec;
    EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(out)), 2);  // With the index of results.
  }
}

TEST(Encode, TakesAFolderButNeitherItsStillsNorItsOwnResults) {
  const ScratchFolder folder;
  const std::string original = ReadFile(ShortClip(folder / "clip.mp4"));
  WriteFile(folder / "clip.jpg", "A cover.");
  WriteFile(folder / "broken.mp4", "No video.");
  for (int run = 0; run < 2; ++run) {
    const Outcome outcome = Fovea({"encode", folder.path(), "--out", folder / "out", "--size", "64x48"});
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("broken.mp4: it is not a video"));
    EXPECT_EQ(outcome.out, folder / "out/clip.mp4\n");
  }
  EXPECT_EQ(Fovea({"encode", folder / "clip.mp4", "--out", folder.path()}).out, folder / "clip-2.mp4\n");
  EXPECT_TRUE(ReadFile(folder / "clip.mp4") == original);
}

TEST(Encode, GoesOnWithEveryTrackAfterAConnectionDrops) {
  const ScratchFolder folder;
  const auto body = [](const std::string& size) {
    const Words words = absl::StrSplit("-f lavfi -i testsrc2=r=10:s=" + size +
                                           " -f lavfi -i sine=r=8000 -map 0 -map 1 -map 1 -t 1 -c:v libx264 -bf 0"
                                           " -c:a aac -f mpegts -",
                                       ' ');
    return Ffmpeg(words);
  };
  const std::string last = body("96x48");  // The empty chunk after it marks the end.
  const Words replies = {
      "HTTP/1.1 200 OK\r\n\r\n" + body("64x48"), "HTTP/1.1 404 Not Found\r\n\r\n",
      fmt::format("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{}\r\n0\r\n\r\n", last.size(), last)};
  const LoopbackSocket server(SOCK_STREAM);
  const std::jthread serving([&] {
    for (const std::string& next : replies) server.Serve(next);
  });
  const Outcome outcome =
      Fovea({"encode", "http://" + server.address() + "/live", "--out", folder.path(), "--model", "center"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(VideoFacts(folder / "live.mp4", "width,nb_frames"), (Words{"64", "20"}));
  const Words ends = Lines(
      RunProgram({"ffprobe", "-v", "error", "-show_entries", "stream=duration", "-of", "csv=p=0", folder / "live.mp4"})
          .out);
  ASSERT_EQ(ends.size(), 3);
  for (const std::string& end : ends) EXPECT_NEAR(std::stod(end), std::stod(ends[0]), 0.3);
}

TEST(Encode, TakesStandardInputInOnePassThroughAServer) {
  const ScratchFolder folder;
  const ServerProcess server;
  const Outcome outcome = Fovea(
      {"encode", "-", "--aspect", "1:1", "--bitrate", "300k", "--out", folder.path(), "--server", server.address()},
      ShortClip(folder / "clip.mkv"));
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(VideoFacts(folder / "stdin.mp4", "width,height,nb_frames"), (Words{"240", "240", "6"}));
}

TEST(Encode, GivesTheSameResultInTheProcessAndThroughAServer) {
  const ScratchFolder folder;
  const ServerProcess server;
  const std::string clip =  // Large enough for the client to shrink it.
      Convert(SamplePath("cockatoo.mp4"), "-an -frames:v 8 -s 1600x900 -preset ultrafast", folder / "clip.mkv");
  int run = 0;
  const auto result = [&](const Words& command, const Words& where) {
    const std::string out = folder / fmt::format("{}.mp4", ++run);
    const bool encodes = command[0] == "encode";
    const Outcome outcome =
        Fovea(command + where + (encodes ? Words{"--out", out, "--preset", "ultrafast"} : Words{}), clip);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return encodes ? ReadFile(out) : outcome.out;
  };
  for (const Words& command :
       {Words{"encode", clip}, Words{"encode", clip, "--aspect", "9:16"}, Words{"encode", "-", "--aspect", "9:16"},
        Words{"crop", clip, SamplePath("astronaut.png"), "--aspect", "9:16", "--model", "gbvs=0.5+pqft=0.5"},
        Words{"crop", clip, "--aspect", "1:1", "--live", "--smallest-face", "0"}}) {
    const std::string own = result(command, {});
    EXPECT_GT(own.size(), 100);
    EXPECT_TRUE(own == result(command, {"--server", server.address()})) << testing::PrintToString(command);
  }
}

TEST(Encode, WritesWhatATruncatedFileHasAndFails) {
  const ScratchFolder folder;
  const std::string whole = ReadFile(ShortClip(folder / "clip.mkv", 10, {"-an", "-c:v", "mjpeg", "-q:v", "5"}));
  WriteFile(folder / "clip.mkv", whole.substr(0, whole.size() * 55 / 100));
  const Outcome outcome = Fovea({"encode", folder / "clip.mkv", "--out", folder.path()});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("truncated"));
  EXPECT_EQ(VideoFacts(folder / "clip.mp4", "nb_frames"), Words{"5"});
}

TEST(Encode, NamesTheWrongFlag) {
  for (const Words& flags : {Words{"--size", "33x32"}, Words{"--size", "big"}, Words{"--bitrate", "500"},
                             Words{"--bitrate", "1M", "--crf", "20"}, Words{"--crf", "0"}, Words{"--preset", "quick"},
                             Words{"--size", "640x360", "--aspect", "9:16"}, Words{"--size", "200000x2"}}) {
    const Outcome outcome = Fovea(Words{"encode", "clip.mp4"} + flags);
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(flags[0]));
  }
}

}  // namespace
}  // namespace fovea
