// Decodes packets to pictures, for files, streams and bytes in memory alike.
#pragma once

#include <deque>
#include <optional>

#include <absl/status/statusor.h>

#include "fovea/base/limits.h"
#include "fovea/media/reader.h"
#include "src/media/libav/convert.h"
#include "src/media/libav/filter_chain.h"
#include "src/media/libav/log_listener.h"
#include "src/media/read/orientation.h"

namespace fovea {

struct DecoderOptions {
  FrameLimits limits;
  int threads = 1;
  bool low_delay = false;  // Holds back as few pictures as it can.
  bool still = false;      // Refuses damage that in a video it would conceal.
  bool keep_originals = false;

  // What the container says. It overrides the packets.
  std::optional<Orientation> orientation;
  AVRational pixel_aspect = {0, 1};
  std::optional<ContainerCrop> crop;
  bool alpha_beside = false;  // VP8 or VP9 whose packets carry a second stream, of transparency.
};

struct DecodedPicture {
  Picture picture;
  int64_t packet_time = 0;  // Of the packet that held it.
  int64_t best_time = 0;    // libav's guess, which may differ if the container stores no times of display.
  int64_t duration = 0;
  Owned<AVFrame> original;  // If asked for: the picture in its own pixel format, with its tags and side data.
};

class PictureDecoder : private LogFindings {
 public:
  static absl::StatusOr<std::unique_ptr<PictureDecoder>> Open(const AVCodecParameters& stream,
                                                              const DecoderOptions& options);

  // Decodes a packet; null drains the decoder, which then starts afresh. InvalidArgument for a damaged packet,
  // ResourceExhausted for a size past the limits. Pictures may be ready even then.
  absl::Status Decode(const AVPacket* packet);

  // The next picture that is ready, in the order of display. None comes before the first key frame.
  std::optional<DecodedPicture> Take();

  // Whether, since the last call, damaged parts of a picture were filled in from their surroundings.
  bool TakeConcealed() { return concealed.exchange(false); }

  // About the most memory that it holds for the video that it has seen so far.
  int64_t HeldBytes() const;

  // The size that the latest header gave, even if it was refused.
  cv::Size2l header_size() const;

 private:
  explicit PictureDecoder(const DecoderOptions& options) : options_(options) {}

  static bool IsWithinLimits(const AVCodecContext& codec);
  absl::Status DecodeError(int error) const;
  bool ComesBeforeKeyFrame(const AVFrame& frame);
  absl::Status Deinterlace(Owned<AVFrame> frame);
  absl::Status Filter(Owned<AVFrame> frame);
  absl::Status Deliver(Owned<AVFrame> frame);

  const DecoderOptions options_;
  Owned<AVCodecContext> codec_;
  std::optional<FilterChain> deinterlacer_;
  PixelConverter converter_;
  Orientation orientation_;  // Kept, since a video may give it with its key frames alone.
  std::deque<DecodedPicture> ready_;
  bool has_key_frame_ = false;
  int awaited_pictures_ = 0;  // Those dropped while waiting for it.
};

// Decodes a picture that is whole in one packet.
absl::StatusOr<Picture> DecodeSingle(const AVCodecParameters& stream, const AVPacket& packet, DecoderOptions options);

}  // namespace fovea
