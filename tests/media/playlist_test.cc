// HLS and DASH, from a site of the test's own.
#include <filesystem>
#include <regex>

#include "src/media/libav/versions.h"
#include "tests/media/write/transcoding.h"
#include "tests/support/loopback_socket.h"

namespace fovea {
namespace {

// Serves a folder. It hangs up in the middle of a file whose name ends in ".cut".
class FolderSite {
 public:
  std::string Url(const std::string& name) const { return "http://" + socket_.address() + "/" + name; }
  std::string operator/(const std::string& name) const { return folder_ / name; }

 private:
  void Answer(int caller) const {
    std::string request(4096, '\0');
    recv(caller, request.data(), request.size(), 0);
    const std::string name = request.substr(5, request.find_first_of(" ?", 5) - 5), body = ReadFile(folder_ / name);
    const std::string reply = fmt::format("HTTP/1.0 {}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                                          body.empty() ? "404 Not Found" : "200 OK", body.size(),
                                          name.ends_with(".cut") ? body.substr(0, body.size() / 188 / 2 * 188) : body);
    send(caller, reply.data(), reply.size(), MSG_NOSIGNAL);
    close(caller);
  }

  ScratchFolder folder_;
  LoopbackSocket socket_{SOCK_STREAM};
  std::jthread serving_{[this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (socket_.HasCaller(10)) Answer(socket_.Accept());
    }
  }};
};

// Three parts of ten frames.
void WriteParts(const std::string& playlist, const std::string& options) {
  Convert(SamplePath("cockatoo.mp4"),
          "-t 3 -r 10 -s 64x36 -pix_fmt yuv420p -g 10 -sc_threshold 0 -c:v libx264 " + options, playlist);
}

void RenamePart(const FolderSite& site, const std::string& from, const std::string& to) {
  std::filesystem::rename(site / from, site / to);
  WriteFile(site / "a.m3u8", std::regex_replace(ReadFile(site / "a.m3u8"), std::regex(from), to));
}

TEST(Playlist, PartsMayHaveAnyNameButMustComeWhole) {
  const FolderSite site;
  WriteParts(site / "a.m3u8", "-an -hls_time 1");
  RenamePart(site, "a0.ts", "first");
  RenamePart(site, "a1.ts", "second.jpg");
  const Reading reading = ReadAll(site.Url("a.m3u8"));
  EXPECT_OK(reading.status);
  EXPECT_EQ(reading.frames.size(), 30);
  RenamePart(site, "second.jpg", "second.cut");
  EXPECT_THAT(ReadAll(site.Url("a.m3u8")).status, StatusIs(absl::StatusCode::kDataLoss, "missing or truncated"));
}

TEST(Playlist, AMissingKeyIsNamed) {
  const FolderSite site;
  WriteFile(site / "key", std::string(16, 'k'));
  WriteFile(site / "key.txt", "key\n" + site / "key" + "\n");
  WriteParts(site / "a.m3u8", "-an -hls_time 1 -hls_key_info_file " + site / "key.txt");
  EXPECT_EQ(ReadAll(site.Url("a.m3u8")).frames.size(), 30);
  std::filesystem::remove(site / "key");
  EXPECT_THAT(ReadAll(site.Url("a.m3u8")).status, StatusIs(absl::StatusCode::kInvalidArgument, "encrypted"));
}

TEST(Playlist, TheLargestVariantComesWithItsOwnSoundAlone) {
  const FolderSite site;
  WriteParts(site / "small.m3u8", "-c:a aac -ar 16000");
  WriteParts(site / "large.m3u8", "-c:a aac -ar 32000 -s 96x54");
  WriteFile(site / "all.m3u8",
            "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1000\nsmall.m3u8\n#EXT-X-STREAM-INF:BANDWIDTH=2000\nlarge.m3u8\n");
  ASSERT_OK(TranscodeAll(site.Url("all.m3u8"), site / "out.mp4").status());
  EXPECT_THAT(Probe(site / "out.mp4", "v", "stream=width,nb_frames"), testing::ElementsAre("96", "30"));
  EXPECT_THAT(Probe(site / "out.mp4", "a", "stream=sample_rate"), testing::ElementsAre("32000"));
}

TEST(Playlist, DashGoesOnAfterItsSoundAndMissesEvenAShortLastPart) {
  if (!kDashIsConfined) GTEST_SKIP() << "DASH is refused with this FFmpeg";
  for (const std::string timeline : {"0", "1"}) {
    const FolderSite site;
    WriteParts(site / "a.mpd", fmt::format("-t 2.5 {} -seg_duration 1 -use_timeline {}",
                                           timeline == "1" ? "-af atrim=end=1.2" : "-an", timeline));
    const Reading whole = ReadAll(site.Url("a.mpd"));
    EXPECT_OK(whole.status);
    EXPECT_EQ(whole.frames.size(), 25);
    ASSERT_TRUE(std::filesystem::remove(site / "chunk-stream0-00003.m4s"));
    EXPECT_THAT(ReadAll(site.Url("a.mpd")).status, StatusIs(absl::StatusCode::kDataLoss, "missing")) << timeline;
  }
}

TEST(Playlist, AMissingPartOfDashIsALoss) {
  if (!kDashIsConfined) GTEST_SKIP() << "DASH is refused with this FFmpeg";
  for (const std::string timeline : {"0", "1"}) {
    for (const char* missing : {"chunk-stream0-00002.m4s", "chunk-stream0-00003.m4s"}) {
      SCOPED_TRACE(timeline + missing);
      const FolderSite site;
      WriteParts(site / "a.mpd", "-an -seg_duration 1 -use_timeline " + timeline);
      const Reading whole = ReadAll(site.Url("a.mpd"));
      EXPECT_OK(whole.status);
      EXPECT_EQ(whole.frames.size(), 30);
      ASSERT_TRUE(std::filesystem::remove(site / missing));
      EXPECT_THAT(ReadAll(site.Url("a.mpd")).status, StatusIs(absl::StatusCode::kDataLoss, "missing"));
    }
  }
}

}  // namespace
}  // namespace fovea
