#include "fovea/media/reconnect.h"

#include <thread>

#include "fovea/media/stream_writer.h"
#include "tests/media/reading.h"
#include "tests/support/loopback_socket.h"

namespace fovea {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A transport stream of ten frames a second with sound, as a server that tells no length sends it.
std::string EndlessReply(const std::string& source, int seconds) {
  return "HTTP/1.1 200 OK\r\n\r\n" + Ffmpeg({"-f",       "lavfi",
                                             "-i",       source + ":rate=10",
                                             "-f",       "lavfi",
                                             "-i",       "sine=r=8000",
                                             "-t",       std::to_string(seconds),
                                             "-c:v",     "libx264",
                                             "-bf",      "0",
                                             "-pix_fmt", "yuv420p",
                                             "-c:a",     "aac",
                                             "-f",       "mpegts",
                                             "-"});
}

struct Reconnected : Reading {
  std::vector<std::string> told;
};

// The server gives these replies in turn. Reading stops early once `enough` frames have come.
Reconnected ReadReplies(const std::vector<std::string>& replies, size_t enough, double patience = 30,
                        const std::string& copy = "") {
  const LoopbackSocket server(SOCK_STREAM);
  const std::jthread serving([&] {
    for (const std::string& reply : replies) server.Serve(reply);
  });
  Reconnected reading;
  const auto reader = OpenReconnecting("http://" + server.address() + "/live", {},
                                       {patience, [&](const std::string& line) { reading.told.push_back(line); }});
  reading.status = reader.status();
  if (!reader.ok()) return reading;
  const auto writer = copy.empty() ? nullptr : VideoWriter::Open(copy, (*reader)->KeepSound(), {}).value();
  while (reading.frames.size() < enough) {
    const absl::StatusOr<std::optional<TimedPicture>> next = (*reader)->Next();
    reading.status = next.status();
    if (!next.ok() || !*next) break;
    reading.frames.push_back(**next);
    if (!writer) continue;
    EXPECT_OK(writer->Write({RenderI420((*next)->picture, {32, 32}, ColorMatrix::kBt601), (*next)->time}));
  }
  EXPECT_OK(writer ? writer->Finish() : absl::OkStatus());
  return reading;
}

TEST(Reconnecting, GoesOnLaterWithAnotherSizeAndTheSound) {
  const ScratchFolder folder;
  const Reconnected reading = ReadReplies(
      {EndlessReply("testsrc=s=64x48", 1), "HTTP/1.1 503 Starting\r\n\r\n", EndlessReply("testsrc2=s=96x64", 2)}, 30,
      30, folder / "copy.mp4");
  ASSERT_EQ(reading.frames.size(), 30);
  EXPECT_EQ(reading.frames[10].picture.size, cv::Size(96, 64));
  const std::vector<double> times = reading.Times();
  EXPECT_GT(times[10], times[9] + 0.3);  // The two pauses.
  EXPECT_NEAR(times[29] - times[10], 1.9, 1e-6);
  EXPECT_THAT(reading.told, ElementsAre(HasSubstr("trying to reconnect"), HasSubstr("reconnected")));
  const Outcome sound = RunProgram({"ffprobe", "-v", "error", "-select_streams", "a", "-show_entries",
                                    "stream=duration", "-of", "csv=p=0", folder / "copy.mp4"});
  EXPECT_NEAR(std::stod(sound.out), times.back(), 0.5);
}

TEST(Reconnecting, GivesEachPictureOfAFileOnceThoughItsDownloadBreaksOff) {
  const std::string file = EndlessReply("testsrc=s=64x48", 4);
  const Reconnected reading = ReadReplies({file.substr(0, file.size() / 2), file, file}, 100);
  EXPECT_OK(reading.status);
  ASSERT_EQ(reading.frames.size(), 40);
  for (int i = 0; i < 40; ++i) EXPECT_NEAR(reading.Times()[i], i / 10.0, 1e-6);
  EXPECT_THAT(reading.told.back(), HasSubstr("it is a file"));
}

TEST(Reconnecting, EndsWhenPatienceDoesAndNeverWaitsForWhatNeverWorked) {
  const Reconnected gone = ReadReplies({EndlessReply("testsrc=s=64x48", 1)}, 100, /*patience=*/0.3);
  EXPECT_OK(gone.status);
  EXPECT_EQ(gone.frames.size(), 10);
  EXPECT_THAT(gone.told.back(), HasSubstr("has not come back"));
  const Reconnected wrong = ReadReplies({"HTTP/1.1 404 Not Found\r\n\r\n"}, 100);
  EXPECT_TRUE(absl::IsNotFound(wrong.status));
  EXPECT_TRUE(wrong.told.empty());
}

TEST(StreamWriter, HoldsNoPictureBack) {
  const ScratchFolder folder;
  std::string bytes;
  const auto writer = MakeStreamWriter([&](std::string_view more) { return bytes += more, absl::OkStatus(); });
  for (int count = 1; count <= 3; ++count) {
    const Picture gray = Picture::FromMat(cv::Mat1b(35, 63, 50 * count));
    ASSERT_OK(writer->Write({RenderI420(gray, gray.size, ColorMatrix::kBt709), std::chrono::seconds(count * count)}));
    WriteFile(folder / "so-far", bytes);
    const Reading reading = ReadAll(folder / "so-far");
    ASSERT_EQ(reading.frames.size(), count);
    EXPECT_EQ(reading.Times().back(), count * count - 1);
    EXPECT_NEAR(RenderGray(reading.frames.back().picture, {8, 8})(4, 4), 50 * count, 3);
  }
}

}  // namespace
}  // namespace fovea
