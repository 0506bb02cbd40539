#include <gtest/gtest.h>

#include "fovea/media/reader.h"

namespace fovea {
namespace {

TEST(DisplayName, KeepsWhatTellsInputsApart) {
  for (const char* name :
       {"me@home?.mp4", "day-1T10:30/a.mp4", "http://host/MyHolidayInSpain.mp4", "http://host/iPhoneHDR.mov",
        "clips/a:/b.mp4", "rtsp://camera:554/main", "http://[::1]:80/front-door", "udp://239.0.0.1:1234",
        "http://host/", "https://host/IMG_20260101_123456.MOV", "https://host/Big%20Buck%20Bunny_1080p60.mp4",
        "rtsp://nvr/h264Preview_01_main", "http://host/stream2.m3u8"}) {
    EXPECT_EQ(DisplayName(name), name);
  }
  EXPECT_EQ(DisplayName("rtsp://nvr/Streaming/Channels/101"), "rtsp://nvr/.../101");
}

TEST(DisplayName, HidesASecretWhereverItStands) {
  for (const auto& [url, shown] : std::initializer_list<std::pair<const char*, const char*>>{
           {"rtsp://admin:p@ss@camera:554/main", "rtsp://camera:554/main"},
           {"rtsp://admin:p@ss/word@camera:554/main", "rtsp://..."},
           {"rtsp://admin:what?@camera/main", "rtsp://..."},
           {"rtsp://admin:letmein/main", "rtsp://..."},
           {"rtsp:/admin:letmein@camera/main", "rtsp:/camera/main"},
           {"rtsp//admin:letmein@camera/main", "rtsp//camera/main"},
           {"admin:letmein@camera/main", "camera/main"},
           {"camera:554/user=admin&password=letmein", "camera:554/..."},
           {"http://host/live/AbCdEfGhIjKl.ts", "http://host/..."},
           {"http://host/Zx8Kq_pLw-3mNvQRt.ts", "http://host/..."},
           {"rtmp+tls://admin:letmein@camera", "rtmp+tls://camera"},
           {"srt://host:9000?passphrase=letmein", "srt://host:9000"},
           {"https://host/talk.mp4?signature=letmein#x", "https://host/talk.mp4"},
           {"rtsp://camera/user=admin_password=letmein_channel=1_stream=0.sdp", "rtsp://camera/..."},
           {"rtsp://camera/user=admin&password=let@mein", "rtsp://..."},
           {"rtsp://camera/user=admin&password=let/mein", "rtsp://camera/..."},
           {"http://host/live/admin/letmein/12.ts", "http://host/.../12.ts"},
           {"http://host/talk.mp4;jsessionid=letmein", "http://host/..."},
           {"rtmp://host/live/letmein", "rtmp://host/..."},
           {"rtsps://host:7441/Xk3mPq9vLw2ZtR7b", "rtsps://host:7441/..."},
           {"http://host/hls/abcd-efgh-ijkl-mnop.m3u8", "http://host/..."},
           {"http://host/live/letmein2.flv", "http://host/..."},
           {"https://host/3f9a8b7c6d5e4f3a2b1c.mp4", "https://host/..."},
           {"https://host/12345678-1234-1234-1234-123456789012.jpg", "https://host/..."},
       }) {
    EXPECT_EQ(DisplayName(url), shown) << url;
  }
}

}  // namespace
}  // namespace fovea
