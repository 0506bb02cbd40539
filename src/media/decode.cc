#include "fovea/media/decode.h"

#include "fovea/base/status.h"
#include "src/media/picture_decoder.h"
#include "src/media/plain_still.h"
#include "src/media/signature.h"
#include "src/media/still_header.h"

namespace fovea {
namespace {

absl::StatusOr<Owned<AVPacket>> ToPacket(std::string_view bytes) {
  constexpr size_t kMaxBytes = 1024 * kMebibyte;  // libav counts them in an int.
  if (bytes.size() > kMaxBytes) return ResourceExhausted("{} bytes are past the limit of {}", bytes.size(), kMaxBytes);
  return NewPacket(bytes);
}

Owned<AVCodecParameters> StreamOf(AVCodecID codec) {
  Owned<AVCodecParameters> stream = NewParameters();
  stream->codec_type = AVMEDIA_TYPE_VIDEO;
  stream->codec_id = codec;
  return stream;
}

absl::StatusOr<AVCodecID> ToLibav(VideoCodec codec) {
  switch (codec) {
    case VideoCodec::kH264:
      return AV_CODEC_ID_H264;
    case VideoCodec::kHevc:
      return AV_CODEC_ID_HEVC;
    case VideoCodec::kVp8:
      return AV_CODEC_ID_VP8;
    case VideoCodec::kVp9:
      return AV_CODEC_ID_VP9;
    case VideoCodec::kAv1:
      return AV_CODEC_ID_AV1;
  }
  return InvalidArgument("video codec {} is unknown", static_cast<int>(codec));
}

class LibavPacketDecoder : public PacketDecoder {
 public:
  explicit LibavPacketDecoder(std::unique_ptr<PictureDecoder> decoder) : decoder_(std::move(decoder)) {}

  absl::StatusOr<std::vector<TimedPicture>> Decode(std::string_view bytes, Timestamp time) override {
    if (bytes.empty()) return InvalidArgument("the packet is empty");
    FOVEA_ASSIGN_OR_RETURN(const Owned<AVPacket> packet, ToPacket(bytes));
    packet->pts = time.count();
    FOVEA_RETURN_IF_ERROR(decoder_->Decode(packet.get()));
    return TakeReady();
  }

  absl::StatusOr<std::vector<TimedPicture>> Flush() override {
    const absl::Status drained = decoder_->Decode(nullptr);
    std::vector<TimedPicture> pictures = TakeReady();
    if (pictures.empty()) FOVEA_RETURN_IF_ERROR(drained);
    return pictures;
  }

 private:
  std::vector<TimedPicture> TakeReady() {
    std::vector<TimedPicture> pictures;
    while (std::optional<DecodedPicture> decoded = decoder_->Take()) {
      pictures.push_back({std::move(decoded->picture), Timestamp(decoded->packet_time)});
    }
    return pictures;
  }

  std::unique_ptr<PictureDecoder> decoder_;
};

}  // namespace

absl::StatusOr<cv::Size> StillSize(std::string_view bytes) {
  if (const std::optional<StillHeader> header = ReadStillHeader(bytes)) return header->size;
  FOVEA_ASSIGN_OR_RETURN(const AVCodecID codec, StillCodec(bytes));
  FOVEA_ASSIGN_OR_RETURN(const Owned<AVPacket> packet, ToPacket(bytes));
  // Under limits that nothing meets, the decoder stops as soon as it has read the size.
  FOVEA_ASSIGN_OR_RETURN(const auto decoder, PictureDecoder::Open(*StreamOf(codec), {.limits = {0, 0}, .still = true}));
  if (!absl::IsResourceExhausted(decoder->Decode(packet.get()))) {
    return InvalidArgument("the picture is truncated or damaged: it has no readable header");
  }
  const cv::Size2l size = decoder->header_size();
  return cv::Size(cv::saturate_cast<int>(size.width), cv::saturate_cast<int>(size.height));
}

absl::StatusOr<Picture> DecodeStill(std::string_view bytes, const FrameLimits& limits) {
  // A packet alone would load libav.
  if (auto plain = DecodePlainStill(bytes, limits); plain && !plain->damaged) return plain->picture;
  FOVEA_ASSIGN_OR_RETURN(const AVCodecID codec, StillCodec(bytes));
  FOVEA_ASSIGN_OR_RETURN(const Owned<AVPacket> packet, ToPacket(bytes));
  return DecodeSingle(*StreamOf(codec), *packet, {.limits = limits});
}

absl::StatusOr<std::unique_ptr<PacketDecoder>> PacketDecoder::Open(VideoCodec codec, std::string_view extradata,
                                                                   const FrameLimits& limits) {
  FOVEA_ASSIGN_OR_RETURN(const AVCodecID id, ToLibav(codec));
  FOVEA_ASSIGN_OR_RETURN(const Owned<AVPacket> record, ToPacket(extradata));
  const Owned<AVCodecParameters> stream = StreamOf(id);
  stream->extradata = static_cast<uint8_t*>(av_memdup(record->data, record->size + AV_INPUT_BUFFER_PADDING_SIZE));
  stream->extradata_size = record->size;
  FOVEA_ASSIGN_OR_RETURN(auto decoder, PictureDecoder::Open(*stream, {.limits = limits, .low_delay = true}));
  return std::make_unique<LibavPacketDecoder>(std::move(decoder));
}

}  // namespace fovea
