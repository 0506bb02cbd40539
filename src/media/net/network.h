// What libav may do on the network. Left alone, it takes any certificate.
#pragma once

#include <string>

#include "src/media/libav/libav.h"

namespace fovea {

bool IsNetworkScheme(const std::string& scheme);

// The connections of one input. A server's certificate must come from an authority of the system's, or else from one
// in $SSL_CERT_FILE. Where libav cannot be made to check that, it gets no TLS at all.
class NetworkAccess {
 public:
  // The interrupt callback must call SetCertificateCheck().
  NetworkAccess(bool check_certificates, AVIOInterruptCB interrupter)
      : check_certificates_(check_certificates), interrupt_(interrupter) {}

  // As avio_open2() and avformat_open_input(). This object must outlive the results.
  int OpenBytes(AVIOContext** bytes, const char* url, AVDictionary** options);
  int OpenFormat(AVFormatContext** format, const std::string& url, const AVInputFormat* demuxer,
                 AVDictionary** options);

  // Turns verification on or off for the connection that is being opened, if any. libav runs the interrupt callback
  // between the TCP connect and the TLS handshake, which is a caller's only chance to set options there.
  void SetCertificateCheck() const;

 private:
  const bool check_certificates_;
  const AVIOInterruptCB interrupt_;
  // Set while those calls run.
  AVDictionary** opening_options_ = nullptr;
  const AVFormatContext* opening_rtsp_ = nullptr;
};

}  // namespace fovea
