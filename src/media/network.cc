#include "src/media/network.h"

#include <cstdlib>

namespace fovea {
namespace {

// Left alone, libav takes any certificate.
void DemandTrust(AVDictionary** options) {
  av_dict_set(options, "tls_verify", "1", 0);
  const char* authorities = std::getenv("SSL_CERT_FILE");
  if (authorities != nullptr && *authorities != '\0') av_dict_set(options, "ca_file", authorities, 0);
}

}  // namespace

LibavOptions NetworkOptions() {
  LibavOptions options = {
      {"protocol_whitelist", kNetworkProtocols}, {"rtsp_flags", "prefer_tcp"}, {"overrun_nonfatal", "1"}};
  DemandTrust(options.get());
  return options;
}

void CheckCertificatesOfParts(AVFormatContext& format) {
  static const auto open_as_usual = format.io_open;
  format.io_open = [](AVFormatContext* asking, AVIOContext** bytes, const char* url, int flags, AVDictionary** given) {
    LibavOptions none = {};
    AVDictionary** const options = given != nullptr ? given : none.get();
    DemandTrust(options);
    return open_as_usual(asking, bytes, url, flags, options);
  };
}

}  // namespace fovea
