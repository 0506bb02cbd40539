#include "src/media/net/network.h"

#include <cstdlib>

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
}

namespace fovea {
namespace {

// No protocol here reaches a local file. Those that end in "s" work only through "tls".
#define FOVEA_PROTOCOLS "http,https,rtsp,rtsps,rtmp,rtmps,rtp,srtp,udp,tcp,srt,rist,ftp,mmsh,mmst,httpproxy,crypto"
constexpr const char* kProtocolsWithoutTls = FOVEA_PROTOCOLS;
constexpr const char* kProtocols = FOVEA_PROTOCOLS ",tls";
#undef FOVEA_PROTOCOLS

// FFmpeg's own default is off until version 9, and on from then.
void SetVerifyOptions(bool verify, AVDictionary** options) {
  av_dict_set_int(options, "tls_verify", verify ? 1 : 0, 0);
  const char* authorities = std::getenv("SSL_CERT_FILE");
  if (verify && authorities != nullptr && *authorities != '\0') av_dict_set(options, "ca_file", authorities, 0);
}

}  // namespace

bool IsNetworkScheme(const std::string& scheme) { return av_match_list(scheme.c_str(), kProtocols, ',') > 0; }

int NetworkAccess::OpenBytes(AVIOContext** bytes, const char* url, AVDictionary** options) {
  LibavOptions none = {};
  opening_options_ = options != nullptr ? options : none.get();
  av_dict_set(opening_options_, "protocol_whitelist", kProtocols, 0);
  av_dict_set(opening_options_, "overrun_nonfatal", "1", 0);
  SetCertificateCheck();
  const int result = avio_open2(bytes, url, AVIO_FLAG_READ, &interrupt_, opening_options_);
  opening_options_ = nullptr;
  return result;
}

int NetworkAccess::OpenFormat(AVFormatContext** format, const std::string& url, const AVInputFormat* demuxer,
                              AVDictionary** options) {
  // HLS opens its segments through this, as does DASH in later FFmpegs. Others open theirs unseen, with no options but
  // the list of protocols.
  (*format)->opaque = this;
  (*format)->io_open = [](AVFormatContext* asking, AVIOContext** bytes, const char* part, int, AVDictionary** given) {
    return static_cast<NetworkAccess*>(asking->opaque)->OpenBytes(bytes, part, given);
  };
  const bool rtsp = url.starts_with("rtsp") && CanVerifyRtsp();
  if (rtsp) SetVerifyOptions(check_certificates_, options);
  av_dict_set(options, "protocol_whitelist", rtsp || !check_certificates_ ? kProtocols : kProtocolsWithoutTls, 0);
  av_dict_set(options, "rtsp_flags", "prefer_tcp", 0);
  av_dict_set(options, "http_multiple", "0", 0);  // Else HLS logs a segment as missing that it may yet get.
  if (demuxer != nullptr && IsOneOf(*demuxer, "hls")) {
    // A segment's name means nothing, so its content must be of a format that HLS uses.
    av_dict_set(options, "extension_picky", "0", 0);
    av_dict_set(options, "format_whitelist", "hls,mpegts,mp4,aac,ac3,eac3,mp3,webvtt", 0);
  }
  opening_rtsp_ = rtsp ? *format : nullptr;
  const int result = avformat_open_input(format, url.c_str(), rtsp ? av_find_input_format("rtsp") : demuxer, options);
  opening_rtsp_ = nullptr;
  return result;
}

void NetworkAccess::SetCertificateCheck() const {
  // Opening consumes the options, and RTMP opens a second connection to send its password.
  if (opening_options_ != nullptr) SetVerifyOptions(check_certificates_, opening_options_);
  if (void* const connection = opening_rtsp_ != nullptr ? RtspConnectionOf(*opening_rtsp_) : nullptr) {
    LibavOptions verify = {};
    SetVerifyOptions(check_certificates_, verify.get());
    av_opt_set_dict2(connection, verify.get(), AV_OPT_SEARCH_CHILDREN);
  }
}

}  // namespace fovea
