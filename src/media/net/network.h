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
  // The interrupter must call Insist().
  NetworkAccess(bool check_certificates, AVIOInterruptCB interrupter)
      : check_certificates_(check_certificates), interrupter_(interrupter) {}

  // As avio_open2() and avformat_open_input(). This object must outlive the results.
  int OpenBytes(AVIOContext** bytes, const char* url, AVDictionary** options);
  int OpenFormat(AVFormatContext** format, const std::string& url, const AVInputFormat* demuxer,
                 AVDictionary** options);

  // Demands the check of the connection that is being opened, if any. libav asks its interrupter between connecting
  // and shaking hands, and before each read, which is the only say that a caller has there.
  void Insist() const;

 private:
  const bool check_certificates_;
  const AVIOInterruptCB interrupter_;
  // Set while those calls run.
  AVDictionary** opening_options_ = nullptr;
  const AVFormatContext* opening_format_ = nullptr;
};

}  // namespace fovea
