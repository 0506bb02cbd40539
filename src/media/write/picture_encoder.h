#pragma once

#include <map>
#include <optional>

#include "fovea/frame/picture.h"
#include "src/media/compose/composition.h"
#include "src/media/libav/encoding.h"

namespace fovea {

// By the names that x264 and x265 give them.
using EncoderParameters = std::map<std::string, std::string>;

struct EncoderSettings {
  AVCodecID codec = AV_CODEC_ID_H264;  // Or HEVC.
  std::string preset;
  double crf = 23;
  int64_t bitrate = 0;  // Bits a second. It overrides `crf`.
  int threads = 1;
  AVRational time_unit = kMicroseconds;  // Of the packets.
  AVRational frame_rate = {30, 1};       // Decides the level, and for x265 what a frame may cost.
  int flags = 0;                         // Such as AV_CODEC_FLAG_PASS1.
  EncoderParameters parameters;
};

// Sets a frame's matrix, range, transfer and primaries.
void TagColor(ColorSpace color, AVFrame& frame);

// A frame that shares an I420 picture's pixels. An odd side grows by a copy of its last row or column.
Owned<AVFrame> EvenFrame(const TimedPicture& timed);

// libavcodec skips regions if adaptive quantisation is off, as in the fastest presets. This turns it on there,
// and makes x265 look at a small picture in blocks that can follow them.
void EnableRegions(cv::Size size, EncoderSettings& settings);

// For each block of 16 pixels of the output, the offset at its centre. `qp_offsets` is a grid over a picture of size
// `whole`.
cv::Mat1f BlockOffsets(const cv::Mat1f& qp_offsets, float backdrop_offset, cv::Size whole, const Composition& shown,
                       cv::Size output);

// x265 needs regions on every frame or on none.
void AttachRegions(cv::Mat1f blocks, AVCodecID codec, AVFrame& frame);

// A packet of HEVC with start codes, and in it the closed captions (AV_FRAME_DATA_A53_CC) of its picture, as ATSC A/53
// lays them out. libavcodec does this for x264, but before FFmpeg 6 not for x265.
Owned<AVPacket> WithClosedCaptions(const AVPacket& hevc, std::string_view captions);

// H.264 or HEVC from progressive frames with square pixels.
class PictureEncoder {
 public:
  // All frames must have the size, pixel format and colour tags of `first`.
  static absl::StatusOr<PictureEncoder> Open(const AVFrame& first, const EncoderSettings& settings);

  const AVCodecContext& codec() const { return *codec_; }

  // Its `pts` must rise. That and its duration, which may be zero, are in microseconds. Null ends the video.
  absl::StatusOr<Packets> Encode(Owned<AVFrame> frame);

 private:
  // What a packet needs of its frame.
  struct Waiting {
    int64_t duration = 0;
    std::string captions;  // Unless the encoder adds them itself.
  };

  // Whether a long pause comes before the frame.
  bool NoteTime(AVFrame& frame);
  void Complete(Owned<AVPacket>& packet);

  Owned<AVCodecContext> codec_;
  int64_t frames_ = 0;                  // The codec's own count includes the call that ends the video.
  std::map<int64_t, Waiting> waiting_;  // The frames in the encoder, by their times.
  std::optional<int64_t> last_time_;
  std::optional<int64_t> last_decoding_time_;
  std::optional<int64_t> shortest_duration_;  // For the last picture, since a long gap may be one of skipped frames.
};

}  // namespace fovea
