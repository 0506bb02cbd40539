// Inputs that are not files: standard input, and URLs on servers that the tests start on loopback.
#include <unistd.h>

#include <thread>

#include "tests/media/reading.h"
#include "tests/support/loopback_socket.h"

namespace fovea {
namespace {

using namespace std::chrono_literals;

Reading ReadHttp(const std::string& status_and_headers, const std::string& body) {
  const LoopbackSocket server(SOCK_STREAM);
  const std::jthread serving([&] { server.Serve("HTTP/1.1 " + status_and_headers + "\r\n\r\n" + body); });
  return ReadAll("http://user:secret@" + server.address() + "/clip?token=secret");
}

std::string SizedReply(const std::string& body) { return fmt::format("200 OK\r\nContent-Length: {}", body.size()); }

TEST(MediaUrl, AFileIsNotLiveAndNeedsNoRangeRequests) {
  const std::string index_last = ReadFile(SamplePath("cockatoo.mp4"));
  ASSERT_GT(index_last.find("moov"), index_last.size() / 2);
  const LoopbackSocket server(SOCK_STREAM);
  const std::jthread serving([&] { server.Serve("HTTP/1.1 " + SizedReply(index_last) + "\r\n\r\n" + index_last); });
  ASSERT_OK_AND_ASSIGN(const auto reader, MediaReader::Open("http://" + server.address() + "/a.mp4", {}));
  EXPECT_FALSE(reader->info().live);
  EXPECT_EQ(reader->info().duration, 14s);
  ASSERT_OK_AND_ASSIGN(const std::optional<TimedPicture> first, reader->Next());
  EXPECT_EQ(first.value().picture.size, cv::Size(1280, 720));
}

TEST(MediaUrl, IsLiveOnlyWithoutSizeAndDuration) {
  const ScratchFolder folder;
  const std::string stream = ReadFile(Convert(WritePlainClip(folder.path()), "-c copy", folder / "clip.ts"));
  for (const bool live : {false, true}) {
    const Reading reading = ReadHttp(live ? "200 OK" : SizedReply(stream), stream);
    EXPECT_OK(reading.status);
    EXPECT_EQ(reading.info.live, live);
    EXPECT_EQ(reading.frames.size(), kPlainClipFrames);
  }
  EXPECT_THAT(ReadHttp(SizedReply(stream), stream.substr(0, 188 * 100)).status,
              StatusIs(absl::StatusCode::kDataLoss, "truncated"));
}

TEST(MediaUrl, ReadsANetworkCamerasJpegs) {
  const ScratchFolder folder;
  const std::string parts = ReadFile(Convert(WritePlainClip(folder.path()), "-f mpjpeg", folder / "parts"));
  const Reading reading = ReadHttp("200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=ffmpeg", parts);
  EXPECT_OK(reading.status);
  EXPECT_TRUE(reading.info.live);
  EXPECT_EQ(reading.frames.size(), kPlainClipFrames);
}

TEST(MediaUrl, GivesAStill) {
  const std::string png = ReadFile(SamplePath("chelsea.png"));
  const Reading reading = ReadHttp(SizedReply(png), png);
  EXPECT_TRUE(reading.info.still);
  EXPECT_EQ(reading.frames.at(0).picture.size, cv::Size(451, 300));
}

TEST(MediaUrl, JoinsAUdpStreamInFlight) {
  const ScratchFolder folder;
  const std::string clip = WritePlainClip(folder.path());
  const std::string address = LoopbackSocket(SOCK_DGRAM).address();
  const Process sender(
      {"ffmpeg", "-readrate", "4", "-stream_loop", "-1", "-i", clip, "-c", "copy", "-f", "mpegts", "udp://" + address});
  int frames = 0;
  ASSERT_OK_AND_ASSIGN(const auto reader, MediaReader::Open("udp://" + address + "?localaddr=127.0.0.1",
                                                            {.should_stop = [&] { return frames >= 10; }}));
  EXPECT_TRUE(reader->info().live);
  for (;; ++frames) {
    ASSERT_OK_AND_ASSIGN(const std::optional<TimedPicture> next, reader->Next());
    if (!next) break;
  }
  EXPECT_GE(frames, 10);
}

TEST(MediaUrl, GivesUpOnASilentServer) {
  for (const std::string scheme : {"http://", "rtsp://"}) {
    const LoopbackSocket server(SOCK_STREAM);
    EXPECT_THAT(ReadAll(scheme + server.address() + "/camera", {.timeout = 100ms}).status,
                StatusIs(absl::StatusCode::kUnavailable, "no data arrived for 0.1 s"));
    EXPECT_TRUE(server.HasCaller());
  }
}

TEST(MediaUrl, KeepsCredentialsOutOfMessages) {
  const absl::Status status = ReadHttp("404 Not Found", "").status;
  EXPECT_THAT(status, StatusIs(absl::StatusCode::kNotFound, "http://127.0.0.1:"));
  EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("secret")));
}

TEST(MediaReader, ALocalPlaylistCallsNobody) {
  const ScratchFolder folder;
  const LoopbackSocket server(SOCK_STREAM);
  const std::string url = "http://" + server.address() + "/part.ts\n";
  WriteFile(folder / "list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + url + "#EXT-X-ENDLIST\n");
  WriteFile(folder / "list.ffconcat", "ffconcat version 1.0\nfile " + url);
  for (const char* name : {"list.m3u8", "list.ffconcat"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(ReadAll(folder / name).status));
  }
  EXPECT_FALSE(server.HasCaller());
}

TEST(MediaReader, ReadsStandardInput) {
  const Pipe pipe(SamplePath("realshort.mp4"));
  const int saved = dup(STDIN_FILENO);
  const int piped = open(pipe.path().c_str(), O_RDONLY);
  dup2(piped, STDIN_FILENO);
  const Reading reading = ReadAll("-");
  dup2(saved, STDIN_FILENO);
  close(saved);
  close(piped);
  EXPECT_OK(reading.status);
  EXPECT_THAT(reading.Times(), TimesNear(ProbeTimes(SamplePath("realshort.mp4")), 1e-6));
}

TEST(MediaReader, GoesBackInAPipeThatIsTooLongForMemory) {
  const ScratchFolder folder;
  const std::string file = folder / "index-last.mov";  // Of 11 MB.
  Ffmpeg({"-f", "lavfi", "-i", "testsrc=s=640x480", "-frames:v", "12", "-c:v", "rawvideo", "-pix_fmt", "rgb24", file});
  const Reading piped = ReadAll(Pipe(file).path()), whole = ReadAll(file);
  ASSERT_OK(piped.status);
  ASSERT_EQ(piped.frames.size(), 12);
  for (size_t i = 0; i < piped.frames.size(); ++i) {
    EXPECT_EQ(cv::norm(piped.frames[i].picture.planes[0], whole.frames.at(i).picture.planes[0]), 0) << i;
  }
}

TEST(MediaReader, StopsWaitingForAPipeWhenAsked) {
  const ScratchFolder folder;
  mkfifo((folder / "silent").c_str(), 0600);
  int asked = 0;
  EXPECT_TRUE(absl::IsCancelled(ReadAll(folder / "silent", {.should_stop = [&] { return ++asked > 2; }}).status));
}

}  // namespace
}  // namespace fovea
