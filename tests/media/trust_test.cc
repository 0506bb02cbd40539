#include <cstdlib>
#include <thread>

#include "tests/media/reading.h"
#include "tests/support/eventually.h"
#include "tests/support/loopback_socket.h"

namespace fovea {
namespace {

// A web server on loopback, with a certificate for 127.0.0.1 that it signed itself.
class SelfSignedSite : public testing::Test {
 protected:
  void SetUp() override {
    RunProgram({"openssl", "req", "-x509", "-noenc", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-subj",
                "/CN=site", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", folder_ / "key", "-out",
                certificate_});
    Convert(WritePlainClip(folder_.path()), "-c copy", folder_ / "clip.ts");
    server_.emplace(std::vector<std::string>{"env", "-C", folder_.path(), "openssl", "s_server", "-WWW", "-quiet",
                                             "-accept", address_, "-key", "key", "-cert", certificate_});
    ASSERT_TRUE(Eventually([&] { return !absl::IsUnavailable(ReadAll(url_).status); }));
  }
  void TearDown() override { unsetenv("SSL_CERT_FILE"); }

  void Trust() const { setenv("SSL_CERT_FILE", certificate_.c_str(), 1); }
  static auto IsUntrusted() { return StatusIs(absl::StatusCode::kFailedPrecondition, "SSL_CERT_FILE"); }

  const ScratchFolder folder_;
  const std::string certificate_ = folder_ / "certificate";
  const std::string address_ = LoopbackSocket(SOCK_STREAM).address();
  const std::string url_ = "https://" + address_ + "/clip.ts";
  std::optional<Process> server_;
};

TEST_F(SelfSignedSite, IsReadOnlyOnceItIsTrustedAndUnderItsOwnName) {
  EXPECT_THAT(ReadAll(url_).status, IsUntrusted());
  Trust();
  EXPECT_EQ(ReadAll(url_).frames.size(), kPlainClipFrames);
  EXPECT_THAT(ReadAll("https://localhost" + url_.substr(url_.rfind(':'))).status, IsUntrusted());
}

TEST_F(SelfSignedSite, IsCheckedAlsoAsAPartOfAPlaylist) {
  const auto read_playlist = [&] {
    const std::string list = fmt::format(
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:0.4,\n{}\n#EXT-X-ENDLIST\n", url_);
    const LoopbackSocket plain(SOCK_STREAM);
    const std::jthread serving(
        [&] { plain.Serve(fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", list.size(), list)); });
    return ReadAll("http://" + plain.address() + "/list.m3u8");
  };
  EXPECT_THAT(read_playlist().status, IsUntrusted());
  Trust();
  EXPECT_EQ(read_playlist().frames.size(), kPlainClipFrames);
}

}  // namespace
}  // namespace fovea
