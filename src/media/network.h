// What libav may do on the network.
#pragma once

#include "src/media/libav.h"

namespace fovea {

// Also what a playlist on the network may refer to. No protocol here reaches a local file.
inline constexpr const char* kNetworkProtocols =
    "http,https,rtsp,rtsps,rtmp,rtmps,rtp,srtp,udp,tcp,tls,srt,rist,ftp,mmsh,mmst,httpproxy,crypto";

// For opening a URL. A server's certificate must come from an authority of the system's, or else in $SSL_CERT_FILE.
LibavOptions NetworkOptions();

// A playlist does not hand those options on to its parts.
void CheckCertificatesOfParts(AVFormatContext& format);

}  // namespace fovea
