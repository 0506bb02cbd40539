#include "src/media/read/picture_decoder.h"

#include <algorithm>
#include <bit>
#include <climits>

#include "fovea/base/status.h"

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
}

namespace fovea {
namespace {

constexpr int kMaxThreads = 4;     // Each holds pictures of its own, and four outrun every analysis.
constexpr int kBlockPadding = 64;  // Codecs round a size up to whole blocks.
constexpr double kMaxPixelAspect = 8;
// More than any decoder holds back. AV1 can show a picture again in a few bytes, so a small packet could fill memory.
constexpr size_t kMaxPicturesAtOnce = 24;

// For libav's own check, which comes earliest but counts padding.
int64_t PaddedPixelLimit(const FrameLimits& limits) {
  const int64_t padding = int64_t{2} * kBlockPadding * (int64_t{limits.max_side} + kBlockPadding);
  return std::min<int64_t>(std::min<int64_t>(limits.max_pixels, INT_MAX) + padding, INT_MAX);
}

double PixelAspect(AVRational of_container, AVRational of_frame) {
  const double aspect = av_q2d(of_container.num > 0 ? of_container : of_frame);
  return aspect >= 1 / kMaxPixelAspect && aspect <= kMaxPixelAspect ? aspect : 1;
}

int64_t Duration(const AVFrame& frame, AVRational frames_per_second) {
  if (DurationOf(frame) > 0 || !(av_q2d(frames_per_second) > 0.01)) return DurationOf(frame);
  return av_rescale(kMicroseconds.den, frames_per_second.den, frames_per_second.num);
}

bool HasFields(const AVFrame& frame, AVCodecID codec) {
  // PNG uses the flag for the order in which it stores its pixels. The filter needs three rows and columns.
  return IsInterlaced(frame) && codec != AV_CODEC_ID_PNG && codec != AV_CODEC_ID_APNG &&
         std::min(frame.width, frame.height) >= 3;
}

// These decoders put grey in the place of a picture that they never got. The others give nothing, or an error.
bool InventsReferences(AVCodecID codec) {
  return av_match_name(avcodec_get_name(codec),
                       "hevc,mpeg1video,mpeg2video,mpeg4,msmpeg4v1,msmpeg4v2,msmpeg4v3,h263,h263p,flv1,wmv1,wmv2,wmv3,"
                       "vc1,theora,vvc") != 0;
}

const AVCodec* DecoderFor(AVCodecID codec, bool alpha_beside) {
  // libav's own decoders of these two pass over the transparency.
  if (alpha_beside && codec == AV_CODEC_ID_VP8) return avcodec_find_decoder_by_name("libvpx");
  if (alpha_beside && codec == AV_CODEC_ID_VP9) return avcodec_find_decoder_by_name("libvpx-vp9");
  return avcodec_find_decoder(codec);
}

// A picture of another size has been cropped by its codec already, or belongs to another part of the video.
absl::Status ApplyCrop(const ContainerCrop& crop, AVFrame& frame) {
  if (cv::Size(frame.width, frame.height) != crop.stored) return absl::OkStatus();
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  cv::Rect shown = crop.shown;
  // Packed pixels that share their colour cannot be parted.
  if ((layout.flags & AV_PIX_FMT_FLAG_PLANAR) == 0) shown.x -= shown.x % (1 << layout.log2_chroma_w);
  frame.crop_left = shown.x;
  frame.crop_top = shown.y;
  frame.crop_right = frame.width - shown.br().x;
  frame.crop_bottom = frame.height - shown.br().y;
  return LibavStatus(av_frame_apply_cropping(&frame, AV_FRAME_CROP_UNALIGNED), "crop the picture");
}

}  // namespace

absl::StatusOr<std::unique_ptr<PictureDecoder>> PictureDecoder::Open(const AVCodecParameters& stream,
                                                                     const DecoderOptions& options) {
  if (stream.width > 0 && stream.height > 0) FOVEA_RETURN_IF_ERROR(options.limits.Check(stream.width, stream.height));
  const AVCodec* implementation = DecoderFor(stream.codec_id, options.alpha_beside);
  if (implementation == nullptr) {
    return InvalidArgument("the video codec ({}) is not supported; convert the video to H.264",
                           avcodec_get_name(stream.codec_id));
  }

  std::unique_ptr<PictureDecoder> decoder(new PictureDecoder(options));
  const LogListener listener(decoder.get());
  decoder->codec_ = NewCodec(implementation);
  AVCodecContext& codec = *decoder->codec_;
  FOVEA_RETURN_IF_ERROR(LibavStatus(avcodec_parameters_to_context(&codec, &stream), "set up the decoder"));
  codec.pkt_timebase = kMicroseconds;
  codec.flags |= AV_CODEC_FLAG_UNALIGNED;  // Else it leaves a part of what the stream crops from the left.
  codec.thread_count = std::clamp(options.threads, 1, kMaxThreads);
  if (options.low_delay || options.still) codec.thread_type = FF_THREAD_SLICE;
  // The other decoders of stills refuse damage anyway, and with this flag also harmless extras.
  if (options.still && stream.codec_id == AV_CODEC_ID_MJPEG) codec.err_recognition |= AV_EF_EXPLODE;
  // Where the stream does not say how far it reorders, the lenient decoder finds out by losing a frame.
  if (stream.codec_id == AV_CODEC_ID_H264 && stream.video_delay == 0 && !options.low_delay) {
    codec.strict_std_compliance = FF_COMPLIANCE_STRICT;
  }

  // Decoders ask for a format before they make their tables, and for a buffer before they decode.
  codec.opaque = static_cast<LogFindings*>(decoder.get());
  codec.max_pixels = PaddedPixelLimit(options.limits);
  codec.get_format = [](AVCodecContext* asking, const AVPixelFormat* formats) {
    return IsWithinLimits(*asking) ? avcodec_default_get_format(asking, formats) : AV_PIX_FMT_NONE;
  };
  codec.get_buffer2 = [](AVCodecContext* asking, AVFrame* frame, int flags) {
    return IsWithinLimits(*asking) ? avcodec_default_get_buffer2(asking, frame, flags) : AVERROR(EINVAL);
  };
  LibavOptions threading = {{"thread_safe_callbacks", "1"}};  // From FFmpeg 6 on they must be, and it is ignored.
  if (const int result = avcodec_open2(&codec, implementation, threading.get()); result < 0) {
    return decoder->DecodeError(result);
  }
  return decoder;
}

bool PictureDecoder::IsWithinLimits(const AVCodecContext& codec) {
  auto& decoder = *static_cast<PictureDecoder*>(static_cast<LogFindings*>(codec.opaque));
  // A header may crop a huge picture down to a small one.
  const uint32_t width = std::max(codec.width, codec.coded_width - kBlockPadding);
  const uint32_t height = std::max(codec.height, codec.coded_height - kBlockPadding);
  decoder.claimed_size = ClaimedSize{width, height};
  return !absl::IsResourceExhausted(decoder.options_.limits.Check(width, height));
}

int64_t PictureDecoder::HeldBytes() const {
  constexpr int kUsualReferences = 8;  // Only H.264's decoder tells how many the stream has.
  const int references = codec_->codec_id == AV_CODEC_ID_H264 ? codec_->refs : kUsualReferences;
  const int pictures = references + codec_->has_b_frames + 3 + (deinterlacer_ ? 3 : 0);
  const int64_t picture = av_image_get_buffer_size(codec_->pix_fmt, std::max(codec_->width, codec_->coded_width),
                                                   std::max(codec_->height, codec_->coded_height), 64);
  return std::max<int64_t>(picture, 0) * pictures * 3 / 2;  // Motion vectors and tables come on top.
}

cv::Size2l PictureDecoder::header_size() const {
  const ClaimedSize size = claimed_size;
  return {size.width, size.height};
}

absl::Status PictureDecoder::DecodeError(int error) const {
  const cv::Size2l size = header_size();
  if (absl::Status fits = options_.limits.Check(size.width, size.height); absl::IsResourceExhausted(fits)) return fits;
  return InvalidArgument("cannot decode the {} data: {}", avcodec_get_name(codec_->codec_id), ErrorText(error));
}

absl::Status PictureDecoder::Decode(const AVPacket* packet) {
  if (packet != nullptr && packet->size == 0) return absl::OkStatus();  // libav would take it for the end.
  const LogListener listener(this);
  if (packet != nullptr && codec_->codec_id == AV_CODEC_ID_PNG) {
    orientation_ = OrientationOfPng(Bytes(*packet)).value_or(Orientation());
  } else if (packet != nullptr && codec_->codec_id == AV_CODEC_ID_TIFF) {
    orientation_ = OrientationOfExif(Bytes(*packet)).value_or(Orientation());
  }

  // The decoder keeps back a key frame that an edit list hides.
  constexpr int kHiddenKeyFrame = AV_PKT_FLAG_KEY | AV_PKT_FLAG_DISCARD;
  if (packet != nullptr && (packet->flags & kHiddenKeyFrame) == kHiddenKeyFrame) has_key_frame_ = true;

  const size_t ready_before = ready_.size();
  absl::Status status;
  if (const int sent = avcodec_send_packet(codec_.get(), packet); sent < 0) status = DecodeError(sent);
  // An error may belong to one picture among several, but a decoder may also repeat it for ever.
  for (int errors = 0; errors <= kMaxThreads;) {
    if (ready_.size() > ready_before + kMaxPicturesAtOnce) {
      ready_.resize(ready_before);
      avcodec_flush_buffers(codec_.get());
      return InvalidArgument("a packet holds more than {} pictures; send one at a time", kMaxPicturesAtOnce);
    }
    Owned<AVFrame> frame = NewFrame();
    const int result = avcodec_receive_frame(codec_.get(), frame.get());
    if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) break;
    if (result < 0) ++errors;
    if (result >= 0 && ComesBeforeKeyFrame(*frame)) continue;
    status.Update(result < 0 ? DecodeError(result) : Deinterlace(std::move(frame)));
  }
  if (packet == nullptr) {
    if (deinterlacer_) status.Update(Filter(nullptr));
    avcodec_flush_buffers(codec_.get());
    has_key_frame_ = false;
    awaited_pictures_ = 0;
  }
  if (options_.still && ended_early) status.Update(DecodeError(AVERROR_EOF));
  if (absl::IsResourceExhausted(status) && !options_.still) claimed_size = ClaimedSize();  // Report it only once.
  return status;
}

bool PictureDecoder::ComesBeforeKeyFrame(const AVFrame& frame) {
  // A stream that goes this long without one uses intra refresh, which has covered the picture by now.
  constexpr int kLongestWait = 600;
  if (has_key_frame_) return false;
  has_key_frame_ = IsKeyFrame(frame) || frame.pict_type == AV_PICTURE_TYPE_I || !InventsReferences(codec_->codec_id) ||
                   awaited_pictures_ == kLongestWait;
  awaited_pictures_ = has_key_frame_ ? 0 : awaited_pictures_ + 1;
  return !has_key_frame_;
}

absl::Status PictureDecoder::Deinterlace(Owned<AVFrame> frame) {
  // dav1d allocates its own buffers and is given only max_pixels, so the limit on a side is checked again here.
  FOVEA_RETURN_IF_ERROR(options_.limits.Check(frame->width, frame->height));
  // The filter rewrites `pts`, and computes with it.
  frame->opaque = std::bit_cast<void*>(std::exchange(frame->pts, 0));
  if (deinterlacer_ && !deinterlacer_->Accepts(*frame)) FOVEA_RETURN_IF_ERROR(Filter(nullptr));
  if (!deinterlacer_ && !options_.still && HasFields(*frame, codec_->codec_id)) {
    FOVEA_ASSIGN_OR_RETURN(deinterlacer_, FilterChain::Open(*frame, "yadif=mode=send_frame:deint=interlaced"));
  }
  return deinterlacer_ ? Filter(std::move(frame)) : Deliver(std::move(frame));
}

absl::Status PictureDecoder::Filter(Owned<AVFrame> frame) {
  const bool last = frame == nullptr;
  absl::Status status = deinterlacer_->Push(std::move(frame));
  while (Owned<AVFrame> progressive = deinterlacer_->Pull()) status.Update(Deliver(std::move(progressive)));
  if (last) deinterlacer_.reset();
  return status;
}

absl::Status PictureDecoder::Deliver(Owned<AVFrame> frame) {
  if (options_.crop) FOVEA_RETURN_IF_ERROR(ApplyCrop(*options_.crop, *frame));
  orientation_ = options_.orientation.value_or(OrientationOf(*frame).value_or(orientation_));
  const Geometry geometry = {.source_size = {frame->width, frame->height},
                             .pixel_aspect = PixelAspect(options_.pixel_aspect, frame->sample_aspect_ratio),
                             .quarter_turns = orientation_.quarter_turns,
                             .mirrored = orientation_.mirrored};
  FOVEA_RETURN_IF_ERROR(options_.limits.Check(geometry.DisplaySize().width, geometry.DisplaySize().height));
  DecodedPicture decoded = {.packet_time = std::bit_cast<int64_t>(frame->opaque),
                            .best_time = frame->best_effort_timestamp,
                            .duration = Duration(*frame, codec_->framerate)};
  if (frame->decode_error_flags != 0) concealed = true;
  if (options_.keep_originals) decoded.original = CloneFrame(*frame);
  FOVEA_ASSIGN_OR_RETURN(decoded.picture, converter_.Convert(std::move(frame)));
  decoded.picture.geometry = geometry;
  ready_.push_back(std::move(decoded));
  return absl::OkStatus();
}

std::optional<DecodedPicture> PictureDecoder::Take() {
  if (ready_.empty()) return std::nullopt;
  DecodedPicture first = std::move(ready_.front());
  ready_.pop_front();
  return first;
}

absl::StatusOr<Picture> DecodeSingle(const AVCodecParameters& stream, const AVPacket& packet, DecoderOptions options) {
  const auto damage = [&] {
    return InvalidArgument("the picture is truncated or damaged: its {} bytes do not hold a whole one", packet.size);
  };
  options.still = true;
  FOVEA_ASSIGN_OR_RETURN(const auto decoder, PictureDecoder::Open(stream, options));
  absl::Status status = decoder->Decode(&packet);
  status.Update(decoder->Decode(nullptr));
  if (absl::IsResourceExhausted(status)) return status;
  if (std::optional<DecodedPicture> decoded = decoder->Take(); decoded && status.ok()) return decoded->picture;
  return damage();
}

}  // namespace fovea
