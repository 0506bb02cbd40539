#include "src/media/picture_encoder.h"

#include <algorithm>

#include <opencv2/core.hpp>

#include "fovea/base/status.h"

namespace fovea {
namespace {

constexpr int64_t kOnlyFrameDuration = 40'000;
constexpr int kMaxEncoderThreads = 3;

int Even(int length) { return length + length % 2; }

void TagColor(ColorSpace color, AVCodecContext& codec) {
  constexpr std::array kMatrices = {AVCOL_SPC_SMPTE170M, AVCOL_SPC_BT709, AVCOL_SPC_BT2020_NCL};
  constexpr std::array kTransfers = {AVCOL_TRC_BT709, AVCOL_TRC_ARIB_STD_B67, AVCOL_TRC_SMPTE2084};
  codec.colorspace = kMatrices.at(static_cast<size_t>(color.matrix));
  codec.color_trc = kTransfers.at(static_cast<size_t>(color.transfer));
  codec.color_primaries = color.matrix == ColorMatrix::kBt2020 ? AVCOL_PRI_BT2020 : AVCOL_PRI_BT709;
  codec.color_range = color.range == ColorRange::kFull ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
}

Owned<AVFrame> ToFrame(const TimedPicture& timed) {
  std::array<cv::Mat, 3> planes = timed.picture.planes;
  if (const cv::Mat luma = planes[0]; luma.cols % 2 != 0 || luma.rows % 2 != 0) {
    planes[0] = cv::Mat();
    cv::copyMakeBorder(luma, planes[0], 0, luma.rows % 2, 0, luma.cols % 2, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  }
  Owned<AVFrame> frame = WrapPlanes(planes, AV_PIX_FMT_YUV420P, timed.picture.owner);
  frame->pts = timed.time.count();
  frame->sample_aspect_ratio = {1, 1};
  return frame;
}

}  // namespace

absl::StatusOr<PictureEncoder> PictureEncoder::Open(const Picture& first, const WriterOptions& options) {
  PictureEncoder encoder;
  encoder.size_ = first.size;
  encoder.color_ = first.color;
  FOVEA_ASSIGN_OR_RETURN(encoder.codec_, NewEncoder("libx264"));
  AVCodecContext& codec = *encoder.codec_;
  codec.width = Even(first.size.width);
  codec.height = Even(first.size.height);
  codec.pix_fmt = AV_PIX_FMT_YUV420P;
  codec.sample_aspect_ratio = {1, 1};
  TagColor(first.color, codec);
  codec.time_base = kMicroseconds;
  codec.framerate = {30, 1};  // Decides the level alone. Without it, x264 would declare a million frames a second.
  codec.max_b_frames = 0;     // With them, an MP4 cannot give each frame of a variable rate its own duration.
  codec.thread_count = std::clamp(options.threads, 1, kMaxEncoderThreads);
  codec.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  // Each frame that it looks ahead takes 6 MiB at 1080p.
  LibavOptions x264 = {{"preset", options.preset},
                       {"crf", std::to_string(options.crf)},
                       {"x264-params", "rc-lookahead=2:sync-lookahead=0"}};
  FOVEA_RETURN_IF_ERROR(
      LibavStatus(avcodec_open2(&codec, nullptr, x264.get()),
                  fmt::format("encode {}x{} with preset {}", codec.width, codec.height, options.preset)));
  return encoder;
}

absl::Status PictureEncoder::Check(const TimedPicture& frame) const {
  if (frame.picture.format != PixelFormat::kI420 || frame.picture.size != size_ || frame.picture.color != color_) {
    return InvalidArgument("every picture of a video must be I420, with the first one's size and colour space");
  }
  if (last_time_ && frame.time <= *last_time_) {
    return InvalidArgument("times must rise, but {} s follows {} s", Seconds(frame.time), Seconds(*last_time_));
  }
  return absl::OkStatus();
}

absl::StatusOr<Packets> PictureEncoder::Encode(const TimedPicture* frame) {
  if (frame != nullptr) {
    FOVEA_RETURN_IF_ERROR(Check(*frame));
    last_time_ = frame->time;
  }
  Packets packets;
  if (held_) packets.push_back(std::move(held_));
  FOVEA_RETURN_IF_ERROR(fovea::Encode(*codec_, frame != nullptr ? ToFrame(*frame).get() : nullptr, packets));
  for (size_t i = 0; i < packets.size(); ++i) {
    const bool last = i + 1 == packets.size();
    packets[i]->duration =
        last ? shortest_duration_.value_or(kOnlyFrameDuration) : packets[i + 1]->pts - packets[i]->pts;
    if (!last) shortest_duration_ = std::min(packets[i]->duration, shortest_duration_.value_or(packets[i]->duration));
  }
  if (frame != nullptr && !packets.empty()) {
    held_ = std::move(packets.back());
    packets.pop_back();
  }
  return packets;
}

}  // namespace fovea
