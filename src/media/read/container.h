// Opening an input of any kind, and reading its packets without waiting for ever.
#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "fovea/media/reader.h"
#include "src/media/libav/log_listener.h"
#include "src/media/net/byte_stream.h"
#include "src/media/net/input_name.h"
#include "src/media/net/network.h"
#include "src/media/read/container_header.h"
#include "src/media/still/picture_file.h"

namespace fovea {

class Container {
 public:
  // Decodes no picture, so a header that claims a huge one costs nothing here.
  static absl::StatusOr<std::unique_ptr<Container>> Open(const std::string& input, const ReaderOptions& options);
  ~Container();

  AVFormatContext& format() const { return *format_; }
  bool Is(std::string_view demuxer) const;
  bool IsImages() const;     // One or more image files, end to end.
  bool IsBareCodec() const;  // Packets without times, as in a .h264 file.
  bool IsLive() const;
  std::optional<Timestamp> Duration() const;
  std::string_view head() const { return head_; }  // The first two kilobytes or so.
  const ContainerHeader& header() const { return header_; }
  TrackHeader HeaderOf(const AVStream& stream) const;

  // Zero, or libav's error number. AVERROR_EXIT: `should_stop` said so. AVERROR(ETIMEDOUT): the source fell silent.
  int Read(AVPacket& packet);

  StreamEnding Ending() const;  // Once Read() has failed.
  const LogFindings& findings() const { return findings_; }
  absl::Status CertificateError() const;  // An error if a server was refused for its certificate.

 private:
  using Clock = std::chrono::steady_clock;

  Container(InputKind kind, ReaderOptions options) : kind_(kind), options_(std::move(options)) {}

  absl::Status OpenLocal(const std::string& path);
  absl::Status OpenCamera(const std::string& device);
  absl::Status OpenUrl(const std::string& url);
  absl::Status OpenBytes(AVIOContext& bytes, const std::string& url);
  absl::StatusOr<AVIOContext*> PrepareBytes(AVIOContext& bytes, const AVInputFormat& demuxer);
  absl::Status OpenPictureFile(AVIOContext& bytes);
  int ReadHeader(const std::string& url, const AVInputFormat* demuxer, AVIOContext* bytes, LibavOptions options = {});
  void CorrectStreams();
  void FindStreams();
  void FindPictureSizes();
  int ReadFromDemuxer(AVPacket& packet);
  absl::Status OpenError(int error) const;
  AVIOInterruptCB InterruptCallback();
  bool ShouldAbort();

  const InputKind kind_;
  const ReaderOptions options_;
  LogFindings findings_;
  std::string head_;
  ContainerHeader header_;
  std::deque<Owned<AVPacket>> read_ahead_;
  Clock::time_point last_progress_ = Clock::now();
  int64_t bytes_at_last_progress_ = 0;
  int abort_error_ = 0;  // The reason, as an error number.

  NetworkAccess network_{options_.check_certificates, InterruptCallback()};

  // Each reads from those above it.
  std::unique_ptr<ByteStream> local_bytes_;
  Owned<AVIOContext> network_bytes_;
  std::unique_ptr<UnsizedDownload> download_;
  std::unique_ptr<RewindableBytes> copied_bytes_;
  std::unique_ptr<PatchedBytes> patched_bytes_;
  std::unique_ptr<PictureFile> picture_file_;
  Owned<AVFormatContext> format_;
};

// The video that a player would play, or null. libav's own choice would take cover art, or a motion photo's stills, for
// the video.
AVStream* MainVideo(const Container& container);

// The best sound that goes with `video`, which may be null; if possible, one that can be decoded.
AVStream* MainSound(AVFormatContext& format, const AVStream* video);

// False if `other` belongs only to other programmes of a broadcast, or to other variants of a playlist.
bool SharesProgram(const AVFormatContext& format, const AVStream& video, const AVStream& other);

}  // namespace fovea
