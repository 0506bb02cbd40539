#include <cstdlib>
#include <future>
#include <thread>

#include <absl/strings/str_split.h>

#include "src/media/libav/versions.h"
#include "tests/media/reading.h"
#include "tests/media/tls_server.h"

namespace fovea {
namespace {

using namespace std::literals;

std::string WebReply(const std::string& body) {
  return fmt::format("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}", body.size(), body);
}

std::string BigEndian(size_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text.push_back(static_cast<char>(value >> (8 * bytes)));
  return text;
}

// All that a camera says in a session: it asks for the password, and then sends five pictures.
std::string RtspSession() {
  const std::string description = "v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n";
  std::string session = fmt::format(
      "RTSP/1.0 401 Unauthorized\r\nCSeq: 1\r\nWWW-Authenticate: Basic realm=\"camera\"\r\n\r\n"
      "RTSP/1.0 200 OK\r\nCSeq: 2\r\n\r\n"
      "RTSP/1.0 200 OK\r\nCSeq: 3\r\nContent-Length: {}\r\n\r\n{}"
      "RTSP/1.0 200 OK\r\nCSeq: 4\r\nSession: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n"
      "RTSP/1.0 200 OK\r\nCSeq: 5\r\nSession: 1\r\n\r\n",
      description.size(), description);
  const std::string video = Ffmpeg({"-f", "lavfi", "-i", "testsrc=s=64x48:r=10:d=0.5", "-bf", "0", "-f", "h264", "-"});
  size_t packets = 0, pictures = 0;
  for (const std::string& unit : std::vector<std::string>(absl::StrSplit(video.substr(4), "\0\0\1"s))) {
    const std::string packet = "\x80\x60" + BigEndian(++packets, 2) + BigEndian(9000 * pictures, 4) + "ssrc" + unit;
    session += "$\0"s + BigEndian(packet.size(), 2) + packet;
    if ((unit[0] & 0x1F) <= 5) ++pictures;
  }
  return session;
}

// The handshake, and an answer that makes the client call again with its user's name.
std::string RtmpAskingForTheUser() {
  const std::string why = "code=403 need auth; authmod=adobe";
  const std::string error =
      "\2\0\6_error\0\x3F\xF0\0\0\0\0\0\0\5\3\0\13description\2"s + BigEndian(why.size(), 2) + why + "\0\0\11"s;
  return "\3" + std::string(3072, 0) + "\3\0\0\0"s + BigEndian(error.size(), 3) + "\x14\0\0\0\0"s + error;
}

class SelfSignedServer : public testing::Test {
 protected:
  void TearDown() override { unsetenv("SSL_CERT_FILE"); }

  void Trust() const { setenv("SSL_CERT_FILE", certificate_.file().c_str(), 1); }
  static auto IsUntrusted() { return StatusIs(absl::StatusCode::kFailedPrecondition, "SSL_CERT_FILE"); }

  Reading Read(const std::string& url, const std::string& reply, const ReaderOptions& options = {}) {
    const std::jthread serving([&] { heard_ = ServeTls(socket_, certificate_, reply); });
    return ReadAll(url, options);
  }

  std::string Clip(const std::string& format) const {
    return Ffmpeg({"-i", clip_, "-c", "copy", "-movflags", "empty_moov", "-f", format, "-"});
  }

  const ScratchFolder folder_;
  const std::string clip_ = WritePlainClip(folder_.path());
  const OwnCertificate certificate_{"site"};
  const LoopbackSocket socket_{SOCK_STREAM};
  const LoopbackSocket plain_{SOCK_STREAM};
  const std::string address_ = socket_.address();
  const std::string other_name_ = "localhost" + address_.substr(address_.find(':'));
  std::string heard_;
};

TEST_F(SelfSignedServer, IsReadOnlyOnceItIsTrustedAndUnderItsOwnName) {
  const std::string reply = WebReply(Clip("nut"));
  EXPECT_THAT(Read("https://" + address_, reply).status, IsUntrusted());
  EXPECT_THAT(Read("tls://" + address_, reply).status, IsUntrusted());
  EXPECT_THAT(Read("rtmps://" + address_ + "/live/key", reply).status, IsUntrusted());
  EXPECT_EQ(Read("https://" + address_, reply, {.check_certificates = false}).frames.size(), kPlainClipFrames);
  Trust();
  EXPECT_EQ(Read("https://" + address_, reply).frames.size(), kPlainClipFrames);
  EXPECT_THAT(Read("https://" + other_name_, reply).status, IsUntrusted());
}

TEST_F(SelfSignedServer, HearsNothingOverRtspUntilItIsTrusted) {
  const std::string session = RtspSession();
  const std::string url = "rtsps://me:secret@" + address_ + "/main";
  EXPECT_THAT(Read(url, session).status, IsUntrusted());
  EXPECT_EQ(heard_, "");
  EXPECT_EQ(Read(url, session, {.check_certificates = false}).frames.size(), 5);
  Trust();
  EXPECT_EQ(Read(url, session).frames.size(), 5);
  EXPECT_THAT(heard_, testing::HasSubstr("Basic bWU6c2VjcmV0"));
  EXPECT_THAT(Read("rtsps://me:secret@" + other_name_ + "/main", session).status, IsUntrusted());
  EXPECT_EQ(heard_, "");
}

TEST_F(SelfSignedServer, IsCheckedAgainWhenRtmpCallsBackToLogIn) {
  Trust();
  const OwnCertificate stranger("stranger");
  std::jthread serving([&] {
    ServeTls(socket_, certificate_, RtmpAskingForTheUser());
    heard_ = ServeTls(socket_, stranger, RtmpAskingForTheUser());
  });
  EXPECT_THAT(ReadAll("rtmps://me:secret@" + address_ + "/live/key").status, IsUntrusted());
  serving.join();
  EXPECT_EQ(heard_, "");
}

TEST_F(SelfSignedServer, IsCheckedBehindARedirectAndAsAPartOfAPlaylist) {
  const std::string url = "https://" + address_ + "/clip.ts";
  const std::string clip = WebReply(Clip("mpegts"));
  const auto follow = [&](const std::string& pointer) {
    const std::jthread serving([&] { plain_.Serve(pointer); });
    return Read("http://" + plain_.address() + "/list.m3u8", clip);
  };
  const std::string redirect = "HTTP/1.1 302 Found\r\nLocation: " + url + "\r\n\r\n";
  const std::string list = WebReply("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:0.4,\n" + url +
                                    "\n#EXT-X-ENDLIST\n");
  EXPECT_THAT(follow(redirect).status, IsUntrusted());
  EXPECT_THAT(follow(list).status, IsUntrusted());
  Trust();
  EXPECT_EQ(follow(redirect).frames.size(), kPlainClipFrames);
  EXPECT_EQ(follow(list).frames.size(), kPlainClipFrames);
}

TEST_F(SelfSignedServer, IsCheckedOrNotCalledForDash) {
  const std::string manifest = WebReply(
      R"(<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static" mediaPresentationDuration="PT1S">)"
      R"(<Period><AdaptationSet contentType="video"><Representation id="0"><SegmentList><SegmentURL media="https://)" +
      address_ + R"(/clip.mp4"/></SegmentList></Representation></AdaptationSet></Period></MPD>)");
  const std::jthread serving([&] {
    for (int i = 0; i < 3; ++i) plain_.Serve(manifest);
  });
  const std::string url = "http://" + plain_.address() + "/list.mpd";
  const std::string clip = WebReply(Clip("mp4"));
  const Reading unchecked = kDashIsConfined ? Read(url, clip, {.check_certificates = false}) : ReadAll(url);
  EXPECT_EQ(unchecked.frames.size(), kDashIsConfined ? kPlainClipFrames : 0);

  // Only newer versions of FFmpeg can check a segment's server.
  auto reading = std::async(std::launch::async, [&] { return ReadAll(url); });
  while (!socket_.HasCaller() && reading.wait_for(10ms) != std::future_status::ready) {
  }
  if (socket_.HasCaller()) {
    EXPECT_EQ(ServeTls(socket_, certificate_, clip), "");
    EXPECT_THAT(reading.get().status, IsUntrusted());
    Trust();
    EXPECT_EQ(Read(url, clip).frames.size(), kPlainClipFrames);
  } else {
    EXPECT_THAT(reading.get().status, StatusIs(absl::StatusCode::kFailedPrecondition, "DASH"));
    Trust();
    EXPECT_THAT(ReadAll(url).status, StatusIs(absl::StatusCode::kFailedPrecondition, "DASH"));
    EXPECT_FALSE(socket_.HasCaller());
  }
}

TEST_F(SelfSignedServer, AMissingPartOfAPlaylistIsALoss) {
  const std::string list =
      "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:0.4,\n0.ts\n#EXTINF:0.4,\n";
  const std::string clip = WebReply(Clip("mpegts"));
  const std::string url = "http://" + plain_.address() + "/list.m3u8";
  const std::jthread serving([&] {
    for (const std::string& reply : {WebReply(list + "1.ts\n#EXT-X-ENDLIST\n"), clip}) plain_.Serve(reply);
    plain_.Serve("HTTP/1.1 404 Not Found\r\n\r\n");
  });
  const Reading reading = ReadAll(url);
  EXPECT_EQ(reading.frames.size(), kPlainClipFrames);
  EXPECT_THAT(reading.status, StatusIs(absl::StatusCode::kDataLoss, "playlist"));
}

}  // namespace
}  // namespace fovea
